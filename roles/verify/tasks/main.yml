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

- name: Try the pod network, and judge again  # noqa run-once[task]
  when: _verify_report.probe is defined
  run_once: true
  block:
    - name: Try the pod network
      sprayguard.core.verify_network:
        server: "{{ _verify_report.probe.server }}"
        node: "{{ _verify_report.probe.node }}"
        nodes: "{{ _verify_report.probe.nodes }}"
      delegate_to: "{{ _verify_report.probe.host | default(inventory_hostname) }}"
      register: _verify_network

    - name: Judge the cluster's health and its network
      sprayguard.core.verify_report:
        plan: "{{ _verify_plan }}"
        path: "{{ _layout_artifacts_dir }}/verify.json"
        partial: "{{ _verify_is_partial }}"
        started: "{{ _verify_started }}"
        wait: 0
        skip: "{{ verify_skip }}"
        ca_warn_days: "{{ verify_ca_warn_days }}"
        warn_days: "{{ verify_certificate_warn_days }}"
        fail_days: "{{ verify_certificate_fail_days }}"
        backups: "{{ _verify_backups }}"
        network: "{{ _verify_network.seen }}"
