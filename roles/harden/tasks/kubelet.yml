---
- name: Restart the kubelet with the profile's settings
  sprayguard.core.harden_step:
    part: kubelet

- name: Approve its serving certificate
  ansible.builtin.include_role:
    name: sprayguard.core.kubelet_certificates
  vars:
    _kubelet_certificates_awaited: "{{ _job_rollout_step.hosts }}"
  when: _layout_approves_kubelets
