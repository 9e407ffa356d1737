---
- name: Look for Kubespray's known faults  # noqa: run-once[task]
  sprayguard.core.known_faults:
    table: "{{ role_path }}/files/faults.yml"
    accept: "{{ known_faults_accept.split(',') if known_faults_accept is string else known_faults_accept }}"
    systems: "{{ ansible_play_hosts | map('extract', hostvars, ['_discover_systems', 'results']) | select('defined') | flatten }}"
  run_once: true
  register: known_faults_found

- name: Mend them  # noqa: run-once[task]
  ansible.builtin.set_fact:
    "{{ item.name }}": "{{ item.value }}"  # noqa: var-naming[no-jinja]
  delegate_to: "{{ item.host }}"
  delegate_facts: true
  loop: "{{ known_faults_found.variables }}"
  run_once: true
