---
# Everything that comes before Kubespray's playbook. Changes nothing on a node.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars:
    sprayguard_job: preflight
