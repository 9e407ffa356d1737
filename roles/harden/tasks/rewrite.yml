---
- name: Encrypt what is stored already
  sprayguard.core.rewrite_resources:
    resources: "{{ kube_encryption_resources | default(['secrets']) }}"
    kubectl: "{{ bin_dir }}/kubectl"
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    server: "{{ _rendered_server }}"
  when: kube_encrypt_secret_data | bool
  timeout: 7200
