---
# On `all`, so that no --limit skips it and a refusal stops every host.
- name: Take the lost hosts out of the cluster
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.replace_control_plane
  tasks:
    - name: Take the lost hosts out of the cluster
      ansible.builtin.import_role:
        name: sprayguard.core.replace_control_plane
        tasks_from: clear

# On a first host that has nothing, Kubespray would make new CAs and a second cluster.
# With nothing to do, it gets no host at all, since its roles fail under a condition that is false.
- name: Put the hosts that stay first
  hosts: all
  gather_facts: false
  strategy: sprayguard.core.regroup
  vars:
    _no_hosts: {k8s_cluster: [], kube_control_plane: [], kube_node: [], calico_rr: [], etcd: []}
    sprayguard_groups: "{{ _no_hosts if ansible_check_mode else _replace_control_plane_plan.order | default(_no_hosts) }}"

- name: Join the new hosts
  ansible.builtin.import_playbook: recovery_join.yml
  when: not ansible_check_mode

- name: Go back to the inventory's order
  hosts: all
  gather_facts: false
  strategy: sprayguard.core.regroup

- name: Bring the others in line with the new hosts
  hosts: kube_control_plane:etcd
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Bring the others in line with the new hosts
      ansible.builtin.import_role:
        name: sprayguard.core.replace_control_plane
        tasks_from: finish

- name: Finish the hardening profile
  ansible.builtin.import_playbook: profile_nodes.yml
  when: not ansible_check_mode

- name: Schedule the backups
  ansible.builtin.import_playbook: backup_schedule.yml
  when: not ansible_check_mode
