---
- name: Take a turn
  vars:
    _reboot_nodes: "{{ [_reboot_plan.nodes[inventory_hostname]] if inventory_hostname in _reboot_plan.nodes else [] }}"
    _reboot_others: "{{ _reboot_plan.servers | reject('eq', inventory_hostname) }}"
    _reboot_asks: "{{ _reboot_others | first | default(inventory_hostname) }}"
  block:
    - name: Check that the cluster can do without this host
      sprayguard.core.node_turn: &spare
        step: spare
        other_servers: "{{ _reboot_others | map('extract', _reboot_plan.servers) if _layout_is_control_plane else [] }}"
        allow_outage: "{{ reboot_allow_outage }}"
        timeout: "{{ reboot_timeout }}"

    - name: Drain it
      sprayguard.core.node_turn:
        step: drain
        nodes: "{{ _reboot_nodes }}"
        timeout: "{{ reboot_timeout }}"
      delegate_to: "{{ _reboot_asks }}"
      when: reboot_drain | bool and _reboot_nodes | length > 0

    - name: Check that again, since a drain takes time
      sprayguard.core.node_turn: *spare
      when: reboot_drain | bool and _reboot_nodes | length > 0 and inventory_hostname in _layout_core_hosts

    - name: Reboot it
      ansible.builtin.reboot:
        reboot_timeout: "{{ reboot_timeout }}"
        connect_timeout: 15
      timeout: "{{ 2 * reboot_timeout | int + 120 }}"

    - name: Wait for its components
      sprayguard.core.node_turn:
        step: ready
        nodes: "{{ _reboot_nodes }}"
        timeout: "{{ reboot_timeout }}"
      register: _reboot_back

    - name: Put it back into service
      sprayguard.core.node_turn:
        step: release
        nodes: "{{ _reboot_nodes }}"
        boot: "{{ _reboot_back.boot }}"
        timeout: "{{ reboot_timeout }}"
      delegate_to: "{{ _reboot_asks }}"

    - name: Wait until the cluster is as healthy as before
      sprayguard.core.node_turn:
        step: healthy
        before: "{{ _reboot_before.health }}"
        timeout: "{{ reboot_timeout }}"
      delegate_to: "{{ _reboot_asks }}"
      when: inventory_hostname == _job_rollout_step.hosts[0]
