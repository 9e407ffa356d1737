---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.apply_step:
    part: "{{ _job_rollout_step.argument }}"

- name: Approve the kubelet's serving certificate
  ansible.builtin.include_role:
    name: sprayguard.core.kubelet_certificates
  vars:
    _kubelet_certificates_awaited: "{{ _job_rollout_step.hosts }}"
  when:
    - _job_rollout_step.argument == 'kubelet' and _layout_approves_kubelets
    - "'serverTLSBootstrap' in _plan_host.found.changes | map(attribute='setting')"
