---
- name: Decide which hosts to look at
  ansible.builtin.set_fact:
    _verify_plan: "{{ groups | sprayguard.core.verify_plan(ansible_play_hosts_all, ansible_play_hosts, sprayguard_removed_nodes | default([])) }}"
    _verify_started: "{{ now().timestamp() }}"
  run_once: true  # noqa run-once[task]

- name: Give hosts outside the limit the cluster's variables
  ansible.builtin.add_host:
    name: "{{ item }}"
    groups: k8s_cluster
  loop: "{{ _verify_plan.regroup }}"
  changed_when: false

- name: Look, and judge
  ansible.builtin.import_tasks: look.yml
