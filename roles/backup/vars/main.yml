---
# The actions evaluate these with the variables of the host that they work on.
_backup_questions:
  settings: "{{ _layout_settings }}"
  files: "{{ _layout_identity }}"
_backup_paths:
  bin_dir: "{{ bin_dir }}"
  config_dir: "{{ kube_config_dir }}"
  manifest: "{{ kube_manifest_dir }}/kube-apiserver.yaml"
  etcd_env: "{{ _layout_etcd_env }}"
  etcd_data_dir: "{{ etcd_data_dir }}"
_backup_snapshot:
  paths: "{{ _backup_paths }}"
  etcd: "{{ _layout_etcd }}"
_backup_files:
  paths: "{{ _backup_paths }}"
  roots: "{{ _backup_etcd_roots + (_backup_control_plane_roots if _layout_is_control_plane else []) }}"
  skipped:
    - "*~"
    - "*.old"
    - "{{ kube_config_dir }}/tmp"  # kubeadm's copies from upgrades
    - "{{ _layout_state_dir }}/restore.json"
    - "{{ _layout_state_dir }}/before-restore-*"

_backup_etcd_roots:
  - "{{ etcd_cert_dir }}"
  - "{{ _layout_etcd_env }}"
  - "{{ _layout_unit_dir }}/etcd.service"
  - "{{ _layout_unit_dir }}/etcd.service.d"
_backup_control_plane_roots:
  - "{{ kube_config_dir }}"
  - "{{ kube_cert_dir }}"
  - "{{ kube_manifest_dir }}"
  - "{{ _layout_unit_dir }}/kubelet.service"
  - "{{ _layout_kubelet_dir }}/pki"
  - "{{ _layout_kubelet_dir }}/config.yaml"
  - "{{ _layout_kubelet_dir }}/instance-config.yaml"
  - "{{ _layout_kubelet_dir }}/kubeadm-flags.env"
  - "{{ _layout_root_kubeconfig }}"

_backup_answering: "{{ _backup_surveys.results | rejectattr('survey.fault') | map(attribute='item') }}"
