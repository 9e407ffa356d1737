---
- name: Look at each host
  when: inventory_hostname in groups.k8s_cluster + _layout_core_hosts
  block:
    - name: Gather the facts that name its downloads
      ansible.builtin.setup:
        gather_subset: ["!all"]
      timeout: 120

    - name: Work out its addresses and its proxy
      ansible.builtin.include_role:
        name: kubernetes_sigs.kubespray.network_facts

    - name: Find out what would stop its upgrade
      sprayguard.core.upgrade_survey:
      environment: "{{ proxy_env }}"
      no_log: true
      register: _upgrade_guard_read

- name: Note how healthy the cluster is  # noqa: run-once[task]
  sprayguard.core.node_turn:
    step: look
    timeout: "{{ upgrade_guard_timeout }}"
  delegate_to: "{{ _layout_control_planes[0] }}"
  run_once: true
  register: _upgrade_guard_before

- name: Refuse an upgrade that would not go through  # noqa: run-once[task]
  sprayguard.core.upgrade_guard:
    nodes: "{{ _upgrade_guard_before.nodes }}"
  run_once: true

- name: Have Kubespray ask for the cluster's health after each node  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    post_upgrade_hooks: "{{ (post_upgrade_hooks | default([]) + [role_path ~ '/tasks/after_node.yml']) | unique }}"
    _upgrade_guard_node: "{{ kube_override_hostname | default(ansible_hostname, true) | lower }}"
    _upgrade_guard_seconds: "{{ upgrade_guard_timeout }}"
  when: "'k8s_cluster' in group_names"

# Kubespray restarts the kubelet just as it changes etcd's manifest. The new kubelet may then start no pod until two of
# its requests to the API server, which lacks that etcd, have timed out.
- name: Have Kubespray wait longer for an API server whose etcd restarts  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    control_plane_health_retries: "{{ control_plane_health_retries | default(300) }}"
  when: _layout_etcd_in_pods and _layout_is_control_plane

# Kubespray would take a node that a killed run left cordoned for one that the operator cordoned.
- name: Note which nodes take pods  # noqa: run-once[task]
  sprayguard.core.node_turn:
    step: mark
    nodes: "{{ ansible_play_hosts | map('extract', hostvars, '_upgrade_guard_node') | select('defined') }}"
    timeout: "{{ upgrade_guard_timeout }}"
  delegate_to: "{{ _layout_control_planes[0] }}"
  when: ansible_run_tags | list == ['all']
  run_once: true
