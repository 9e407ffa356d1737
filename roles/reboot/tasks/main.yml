---
- name: Ask each host whether a reboot is due
  vars:
    ansible_ssh_timeout: 15
  sprayguard.core.survey:
    job: reboot
  delegate_to: "{{ item }}"
  loop: "{{ _discover_cluster.visits[inventory_hostname] }}"
  no_log: true
  register: _reboot_read

- name: Plan the reboots
  vars:
    _reboot_answers: "{{ ansible_play_hosts | map('extract', hostvars, ['_reboot_read', 'results']) | select('defined') | flatten }}"
  run_once: true  # noqa: run-once[task]
  block:
    - name: Find the control planes that answer
      sprayguard.core.reboot_plan:
        answers: "{{ _reboot_answers }}"
      register: _reboot_planes

    - name: Note how healthy the cluster is
      sprayguard.core.node_turn:
        step: look
        timeout: "{{ reboot_timeout }}"
      delegate_to: "{{ _reboot_planes.servers | first }}"
      register: _reboot_before

    - name: Work out the order
      sprayguard.core.reboot_plan:
        answers: "{{ _reboot_answers }}"
        nodes: "{{ _reboot_before.nodes }}"
      register: _reboot_plan

- name: Reboot the hosts
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: reboot
    _job_rollout_plan: "{{ _reboot_plan }}"
