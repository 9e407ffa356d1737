---
# The console runs this after one of Kubespray's failures.
- name: Read the end of a unit's journal
  hosts: all
  gather_facts: false
  become: true
  strategy: linear
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Read it
      ansible.builtin.raw: journalctl --unit={{ sprayguard_journal_unit | quote }} --lines=8 --output=cat --quiet | sed 's/^/| /'
      changed_when: false
      timeout: 20
