---
- name: Read the stored configuration
  sprayguard.core.k8s_query: &stored
    kind: ConfigMap
    namespace: kube-system
    name: kubeadm-config
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    expected_count: 1
  register: _rendered_stored
  timeout: 300

- name: Upload this control plane's
  ansible.builtin.command:
    argv:
      - "{{ bin_dir }}/kubeadm"
      - init
      - phase
      - upload-config
      - all
      - --config={{ kube_config_dir }}/kubeadm-config.yaml
      - --kubeconfig={{ kube_config_dir }}/admin.conf
  changed_when: false
  timeout: 300

- name: Tell whether that changed it
  sprayguard.core.k8s_query: *stored
  register: _rendered_uploaded
  changed_when: _rendered_uploaded.resources[0].data | default(none) != _rendered_stored.resources[0].data
  timeout: 300
