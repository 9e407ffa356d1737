---
- name: Restart the kubelet with the profile's settings
  sprayguard.core.harden_step:
    part: kubelet

- name: Approve its serving certificate
  ansible.builtin.include_role:
    name: sprayguard.core.kubelet_certificates
  when: _layout_approves_kubelets
