---
- name: Check that the inventory asks for the profile
  ansible.builtin.assert:
    that: hardening_profile_resolved.settings | length > 0
    fail_msg: >-
      The inventory does not ask for a profile, so the next cluster.yml would undo this run's work.
      Set hardening_profile: cis in group_vars/k8s_cluster/.
    quiet: true
  run_once: true  # noqa: run-once[task]

- name: Check that the run includes every node
  vars:
    _harden_left_out: "{{ (_layout_core_hosts + groups['kube_node'] | default([])) | difference(ansible_play_hosts) | sort }}"
  ansible.builtin.assert:
    that: _harden_left_out | length == 0
    fail_msg: >-
      The run leaves out {{ _harden_left_out | join(', ') }}. Every API server must get the key before any uses it, and
      every kubelet a certificate before they check those. Their settings name every etcd member.
      Run harden.yml without --limit.
    quiet: true
  run_once: true  # noqa: run-once[task]
