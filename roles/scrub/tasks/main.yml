---
# No failure on one host may keep the others from being scrubbed. Each is registered, and verdict.yml fails for it.
- name: Check scrub_token_ids
  ansible.builtin.assert:
    that: _scrub_named | reject('match', '[a-z0-9]{6}$') | length == 0
    fail_msg: Each of scrub_token_ids must be the six characters before a token's dot. Nothing was changed.
    quiet: true
  run_once: true  # noqa: run-once[task]
  when: _scrub_named | length > 0

- name: Remove the join files and tighten modes
  sprayguard.core.scrub_node:
    stage: scrub
    config_dir: "{{ _scrub_config_dir }}"
    cert_dir: "{{ _scrub_cert_dir }}"
    kept: "{{ _scrub_kept }}"
  when: inventory_hostname not in _scrub_removed
  register: _scrub_node
  ignore_errors: true
  ignore_unreachable: true
  timeout: 120

- name: Read the evidence on the control planes outside the run
  sprayguard.core.scrub_node:
    stage: read
    config_dir: "{{ hostvars[item].kube_config_dir | default(_scrub_config_dir) }}"
    cert_dir: "{{ hostvars[item].kube_cert_dir | default(_scrub_cert_dir) }}"
  loop: "{{ _scrub_control_planes | reject('in', ansible_play_hosts) }}"
  delegate_to: "{{ item }}"
  run_once: true  # noqa: run-once[task]
  register: _scrub_outside
  ignore_errors: true
  ignore_unreachable: true
  timeout: 120

- name: Revoke Kubespray's join tokens and delete kubeadm-certs
  sprayguard.core.scrub_cluster:
    config_dir: "{{ hostvars[item].kube_config_dir | default(_scrub_config_dir) }}"
    bin_dir: "{{ hostvars[item].bin_dir | default(_scrub_bin_dir) }}"
    bind_address: "{{ hostvars[item].kube_apiserver_bind_address | default('::') }}"
    port: "{{ hostvars[item].kube_apiserver_port | default(kube_apiserver_port) | default(6443) }}"
    timeout: "{{ scrub_timeout }}"
    kept: "{{ _scrub_evidence | map(attribute='kept') | flatten | unique }}"
    joined: "{{ _scrub_evidence | map(attribute='joined') | flatten | unique }}"
    minted: >-
      {{ (_scrub_evidence | map(attribute='minted') | flatten + _scrub_named + query('sprayguard.core.scrub_minted'))
         | unique }}
  vars:
    _scrub_read: "{{ _scrub_outside.results | selectattr('evidence', 'defined') }}"
    _scrub_evidence: >-
      {{ (_scrub_hosts | map('extract', hostvars, '_scrub_node') | selectattr('evidence', 'defined') + _scrub_read)
         | map(attribute='evidence') }}
  loop: "{{ _scrub_control_planes }}"
  when: >-
    item in _scrub_read | map(attribute='item')
    or (item in ansible_play_hosts and 'evidence' in hostvars[item]._scrub_node)
  delegate_to: "{{ item }}"
  run_once: true  # noqa: run-once[task]
  register: _scrub_sweeps
  ignore_errors: true
  ignore_unreachable: true
  timeout: "{{ 4 * scrub_timeout | int + 120 }}"

- name: Sum up the scrub
  ansible.builtin.set_fact:
    _scrub_summary: >-
      {{ dict(_scrub_hosts | zip(_scrub_hosts | map('extract', hostvars, '_scrub_node')))
         | sprayguard.core.scrub_summary(_scrub_outside.results, _scrub_sweeps.results,
             groups['broken_kube_control_plane'] | default([]) + groups['broken_etcd'] | default([])) }}
  run_once: true  # noqa: run-once[task]

- name: Show the scrub
  ansible.builtin.debug:
    msg: "{{ (['Check mode: none of this was done.'] if ansible_check_mode else []) + _scrub_summary.lines }}"
  run_once: true  # noqa: run-once[task]
