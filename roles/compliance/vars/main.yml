---
_compliance_own_roles: "{{ _compliance_roles[inventory_hostname] | default([]) }}"
_compliance_host_etcd: "{{ not _layout_kubeadm_etcd }}"
_compliance_control_planes: "{{ _layout_control_planes | intersect(ansible_play_hosts) | sort }}"

_compliance_paths:
  bin_dir: "{{ bin_dir }}"
  config_dir: "{{ kube_config_dir }}"
  cert_dir: "{{ kube_cert_dir }}"
  manifests: "{{ kube_manifest_dir }}"
  ca: "{{ kube_cert_dir }}/ca.crt"
  etcd_config: "{{ _layout_etcd_env if _compliance_host_etcd else kube_manifest_dir ~ '/etcd.yaml' }}"
  etcd_data: "{{ etcd_data_dir }}"
  kubelet_service: "{{ _layout_unit_dir }}/kubelet.service"
  kubelet_config: "{{ kube_config_dir }}/kubelet-config.yaml"
  kubelet_kubeconfig: "{{ kube_config_dir }}/kubelet.conf"

# One control plane speaks for the cluster: the first that has come this far.
_compliance_first_prepared: >-
  {{ _compliance_control_planes | map('extract', hostvars) | selectattr('_compliance_prepared.scanner', 'defined')
     | map(attribute='inventory_hostname') | first | default('') }}
_compliance_first_running: >-
  {{ _compliance_control_planes | map('extract', hostvars) | selectattr('_compliance_scanned.scan', 'defined')
     | selectattr('_compliance_scanned.scan.running', 'contains', 'kube-apiserver')
     | map(attribute='inventory_hostname') | first | default('') }}
_compliance_storage: "{{ hostvars[_compliance_first_running]._compliance_api.storage | default({}) }}"
