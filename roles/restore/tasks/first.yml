---
- name: Let kubeadm start on etcd's data  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    kubeadm_ignore_preflight_errors: "{{ _restore_ignored + (['DirAvailable-' ~ etcd_data_dir | replace('/', '-')] if 'all' not in _restore_ignored else []) }}"
  vars:
    _restore_ignored: "{{ kubeadm_ignore_preflight_errors | default([]) }}"
  when: inventory_hostname == first_kube_control_plane

- name: Set up the kubelet and the control plane
  ansible.builtin.include_role:
    name: "{{ _restore_role }}"
  collections: [kubernetes_sigs.kubespray]  # noqa: fqcn[keyword] a full name cannot hold a dash
  loop: [kubernetes/node, kubernetes/control-plane]
  loop_control:
    loop_var: _restore_role
  when: inventory_hostname == first_kube_control_plane

- name: Note that they run
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [start]
