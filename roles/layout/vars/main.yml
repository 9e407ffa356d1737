---
# These need the variables of the role kubespray_defaults.
_layout_cluster: "{{ _discover_cluster.settings | default({}) }}"  # the first control plane's values
_layout_cluster_name: "{{ _layout_cluster.cluster_name | default(cluster_name) }}"
_layout_is_control_plane: "{{ 'kube_control_plane' in group_names }}"
_layout_is_hardened: "{{ hardening_profile | default('none') | lower | trim == 'cis' }}"
_layout_approves_kubelets: "{{ kubelet_rotate_server_certificates | bool and not kubelet_csr_approver_enabled | default(false) | bool }}"
_layout_kubeadm_etcd: "{{ _layout_cluster.etcd_deployment_type | default(etcd_deployment_type) == 'kubeadm' }}"
_layout_is_etcd: "{{ _layout_is_control_plane if _layout_kubeadm_etcd else 'etcd' in group_names }}"
_layout_control_planes: "{{ groups.kube_control_plane | default([]) }}"
_layout_etcd_hosts: "{{ _layout_control_planes if _layout_kubeadm_etcd else groups.etcd | default([]) }}"
# The hosts that hold the cluster's state
_layout_core_hosts: "{{ (_layout_control_planes + groups.etcd | default([])) | unique }}"

_layout_artifacts_dir: "{{ _layout_cluster.artifacts_dir | default(artifacts_dir) | default(inventory_dir ~ '/artifacts') }}"
_layout_root: ""  # above the paths for which Kubespray has no variable
_layout_kubelet_dir: "{{ _layout_root }}/var/lib/kubelet"
_layout_unit_dir: "{{ _layout_root }}/etc/systemd/system"
_layout_etcd_env: "{{ _layout_root }}/etc/etcd.env"
_layout_root_kubeconfig: "{{ _layout_root }}/root/.kube/config"
_layout_state_dir: "{{ kube_config_dir }}/sprayguard"
_layout_lock_dir: "{{ operator_lock_dir | default('/run/sprayguard') }}"
_layout_lock: "{{ operator_lock_taken.results | default([]) | selectattr('item', 'eq', inventory_hostname) | map(attribute='holder', default='') | join }}"

# kubeadm's etcd listens on the loopback address of the cluster's main family; Kubespray's own always on IPv4's.
_layout_etcd_url: "https://{{ '[::1]' if _layout_kubeadm_etcd and not ipv4_stack | default(true) | bool else '127.0.0.1' }}:2379"
_layout_etcd:
  bin_dir: "{{ bin_dir }}"
  endpoint: "{{ _layout_etcd_url }}"
  tls: "{{ _layout_kubeadm_etcd_tls if _layout_kubeadm_etcd else _layout_host_etcd_tls }}"
_layout_kubeadm_etcd_tls:
  cacert: "{{ kube_cert_dir }}/etcd/ca.crt"
  cert: "{{ kube_cert_dir }}/etcd/server.crt"
  key: "{{ kube_cert_dir }}/etcd/server.key"
_layout_host_etcd_tls:
  cacert: "{{ etcd_cert_dir }}/ca.pem"
  cert: "{{ etcd_cert_dir }}/admin-{{ inventory_hostname }}.pem"
  key: "{{ etcd_cert_dir }}/admin-{{ inventory_hostname }}-key.pem"

# The arguments of every module that restarts something
_layout_node:
  node: "{{ kube_override_hostname | default('', true) }}"
  bin_dir: "{{ bin_dir }}"
  config_dir: "{{ kube_config_dir }}"
  manifest_dir: "{{ kube_manifest_dir }}"
  kubelet_health: "{{ kubelet_healthz_bind_address | d('127.0.0.1') | ansible.utils.ipwrap }}:{{ kubelet_healthz_port | d(10248) }}"
  lock: "{{ _layout_lock }}"
  ignored_pods: "{{ rollout_ignore_pods | default([]) }}"

_layout_spool_dir: "{{ backup_spool_dir | default('/var/tmp') }}"
# What backup.yml notes of a host, and restore.yml compares
_layout_identity:
  ca: "{{ kube_cert_dir }}/ca.crt"
  service_accounts: "{{ kube_cert_dir }}/sa.pub"
  etcd_ca: "{{ _layout_etcd.tls.cacert }}"
_layout_settings:
  is_control_plane: "{{ _layout_is_control_plane }}"
  is_etcd: "{{ _layout_is_etcd }}"
  etcd_deployment_type: "{{ etcd_deployment_type }}"
  etcd_events_cluster_enabled: "{{ etcd_events_cluster_enabled | bool }}"
  etcd_data_dir: "{{ etcd_data_dir }}"
  etcd_cert_dir: "{{ etcd_cert_dir }}"
  kube_config_dir: "{{ kube_config_dir }}"
  kube_cert_dir: "{{ kube_cert_dir }}"
  bin_dir: "{{ bin_dir }}"
_layout_credentials_dir: "{{ _layout_cluster.credentials_dir | default(credentials_dir) | default(inventory_dir ~ '/credentials') }}"
_layout_own_identity: "{{ _layout_credentials_dir }}/backup_identity.creds"
