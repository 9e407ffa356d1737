---
# Removes the credentials that a failed or interrupted run left behind. See docs/scrub.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: cleanup

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('cleanup' | sprayguard.core.job).proof }}.yml"
  vars: *job
