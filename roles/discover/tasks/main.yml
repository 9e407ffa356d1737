---
- name: Check that no switch is text  # noqa: run-once[task]
  sprayguard.core.check_switches:
  run_once: true

- name: Take the cluster's settings from the first control plane  # noqa: run-once[task]
  sprayguard.core.discover_cluster:
  run_once: true
  register: _discover_cluster

- name: Ask each host for its system
  vars:
    ansible_ssh_timeout: "{{ discover_timeout }}"
  sprayguard.core.discover_system:
  delegate_to: "{{ item }}"
  loop: "{{ _discover_cluster.visits[inventory_hostname] if _discover_asks_hosts | default(true) else [] }}"
  register: _discover_systems

# Set like this, they stay out of the fact cache.
- name: Set the variables that a host lacks
  ansible.builtin.set_fact:
    "{{ item.name }}": "{{ item.value }}"  # noqa: var-naming[no-jinja]
  delegate_to: "{{ item.host }}"
  delegate_facts: true
  loop: >-
    {{ _discover_cluster.variables[inventory_hostname]
       + _discover_systems.results | default([]) | map(attribute='variables') | flatten }}
  no_log: true

- name: Gather the facts that the inventory builds its paths from
  ansible.builtin.setup:
    gather_subset: ["!all"]
  delegate_to: "{{ item }}"
  delegate_facts: true
  loop: "{{ _discover_systems.results | default([]) | selectattr('needs_facts') | map(attribute='item') }}"
  become: false
  timeout: 120
