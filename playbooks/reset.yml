---
# Takes Kubernetes off the hosts. It needs no keys.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: reset

- name: Run Kubespray's reset.yml
  ansible.builtin.import_playbook: "{{ 'reset' | sprayguard.core.kubespray_playbook }}"

- name: Remove what the hardening profile added
  ansible.builtin.import_playbook: plays/profile_removal.yml

- name: Remove the backup timers
  ansible.builtin.import_playbook: plays/backup_schedule.yml
  vars:
    _backup_timers_go: true
  when: ansible_run_tags | intersect(['all', 'reset']) | length > 0

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('reset' | sprayguard.core.job).proof }}.yml"
  vars: *job
