---
# Kubespray's role upgrade/post-upgrade includes this.
- name: Put the node back into service
  sprayguard.core.node_turn:
    step: release
    nodes: ["{{ _upgrade_guard_node }}"]
    timeout: "{{ _upgrade_guard_seconds }}"
  delegate_to: "{{ groups.kube_control_plane[0] }}"

- name: Stop if the cluster is less healthy than before  # noqa: run-once[task]
  sprayguard.core.node_turn:
    step: healthy
    before: "{{ _upgrade_guard_before.health }}"
    timeout: "{{ _upgrade_guard_seconds }}"
  delegate_to: "{{ groups.kube_control_plane[0] }}"
  run_once: true
