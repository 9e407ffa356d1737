---
# Deploys a cluster, or brings one in line with the inventory.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: cluster

- name: Check the settings for your own Kubernetes tasks
  ansible.builtin.import_playbook: plays/kubernetes_tasks_preflight.yml

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Spare etcd a needless restart
  ansible.builtin.import_playbook: plays/steady_etcd.yml

- name: Run Kubespray's cluster.yml
  ansible.builtin.import_playbook: "{{ 'cluster' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Run your own Kubernetes tasks
  ansible.builtin.import_playbook: plays/kubernetes_tasks.yml

- name: Schedule the backups
  ansible.builtin.import_playbook: plays/backup_schedule.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('cluster' | sprayguard.core.job).proof }}.yml"
  vars: *job
