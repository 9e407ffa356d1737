---
- name: Restart the API server so that it encrypts what it writes
  sprayguard.core.harden_step:
    part: control_plane

- name: Encrypt what is stored already
  sprayguard.core.rewrite_resources:
    resources: "{{ kube_encryption_resources | default(['secrets']) }}"
    kubectl: "{{ bin_dir }}/kubectl"
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    server: "{{ _harden_server }}"
  when:
    - inventory_hostname == groups['kube_control_plane'] | last
    - kube_encrypt_secret_data | bool
