---
# The cluster, for tasks. Actions have the same as `cluster`, and a host's paths as `layout`.
_layout_cluster_name: "{{ query('sprayguard.core.cluster', 'name')[0] }}"
_layout_artifacts_dir: "{{ query('sprayguard.core.cluster', 'artifacts_dir')[0] }}"
_layout_control_planes: "{{ query('sprayguard.core.cluster', 'control_planes')[0] }}"
_layout_etcd_hosts: "{{ query('sprayguard.core.cluster', 'etcd')[0] }}"
_layout_core_hosts: "{{ query('sprayguard.core.cluster', 'core')[0] }}"
_layout_etcd_kind: "{{ query('sprayguard.core.cluster', 'etcd_kind')[0] }}"
_layout_etcd_in_pods: "{{ query('sprayguard.core.cluster', 'has_etcd_in_pods')[0] }}"

# The host. These need the variables of the role kubespray_defaults.
_layout_is_control_plane: "{{ 'kube_control_plane' in group_names }}"
_layout_is_etcd: "{{ inventory_hostname in _layout_etcd_hosts }}"
_layout_etcd_is_native: "{{ 'etcd' in group_names and etcd_deployment_type == 'host' }}"
_layout_is_hardened: "{{ hardening_profile | default('none') | lower | trim in ['cis', 'cis_strict'] }}"
_layout_approves_kubelets: "{{ kubelet_rotate_server_certificates | bool and not kubelet_csr_approver_enabled | default(false) | bool }}"
