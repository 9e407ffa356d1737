---
- name: Restart the kubelet with the profile's settings
  sprayguard.core.harden_step:
    part: kubelet

- name: Approve its serving certificate
  ansible.builtin.include_role:
    name: sprayguard.core.kubelet_certificates
  when:
    - kubelet_rotate_server_certificates | bool
    - not kubelet_csr_approver_enabled | default(false) | bool
