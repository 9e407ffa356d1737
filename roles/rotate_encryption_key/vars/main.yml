---
# The actions evaluate these with the variables of the host that they work on.
_rotate_encryption_key_files:
  encryption: "{{ kube_cert_dir }}/secrets_encryption.yaml"
  manifest: "{{ kube_manifest_dir }}/kube-apiserver.yaml"
  record: "{{ _layout_state_dir }}/rotation.json"
  journal: "{{ _layout_state_dir }}/rollout-rotation.json"
_rotate_encryption_key_questions:
  settings:
    node: "{{ _layout_node.node }}"
    separate_events: "{{ etcd_events_cluster_enabled | bool }}"
  files: "{{ _rotate_encryption_key_files }}"
  commands:
    digest: sha256sum <{{ _rotate_encryption_key_files.encryption | quote }}
    hostname: uname -n
