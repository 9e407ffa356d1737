---
# A restore onto new machines. It starts one control plane, and the others then join as if they replaced lost ones.
- name: Start etcd and the first control plane
  ansible.builtin.import_playbook: restore_first.yml
  when: not _restore_plan.is_placed

- name: Give Kubespray the backup's keys
  ansible.builtin.import_playbook: credentials.yml
  when: _restore_plan.is_placed

- name: Join the others
  ansible.builtin.import_playbook: recovery.yml

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: sweep.yml

- name: Finish the restore
  hosts: kube_control_plane:etcd
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Finish the restore
      ansible.builtin.import_role:
        name: sprayguard.core.restore
        tasks_from: steps
      vars:
        _restore_steps: [finish]
