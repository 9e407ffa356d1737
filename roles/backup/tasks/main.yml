---
- name: Back up the cluster, once for all hosts  # noqa: run-once[task]
  run_once: true
  vars:
    ansible_ssh_timeout: "{{ backup_connect_timeout }}"
  block:
    - name: Check the backup's folder and keys
      sprayguard.core.backup_write:
        settings_only: true

    - name: Make a key for the way to the controller
      ansible.builtin.set_fact:
        _backup_spool_secret: "{{ lookup('ansible.builtin.password', '/dev/null length=48 chars=ascii_letters,digits') }}"
      no_log: true

    - name: Read the cluster's identity
      sprayguard.core.survey:
        questions: _backup_questions
      delegate_to: "{{ item }}"
      loop: "{{ _layout_core_hosts }}"
      no_log: true
      register: _backup_surveys

    - name: Fetch a snapshot from the first etcd member that gives one
      sprayguard.core.backup_fetch:
        part: snapshot
      delegate_to: "{{ item }}"
      loop: "{{ _layout_etcd_hosts | select('in', _backup_answering) or _layout_etcd_hosts[:1] }}"
      loop_control:
        break_when: _backup_snapshots.found is defined
      register: _backup_snapshots

    - name: Fetch each host's keys and configuration
      sprayguard.core.backup_fetch:
        part: files
      delegate_to: "{{ item }}"
      loop: "{{ _backup_answering }}"
      register: _backup_hosts

    - name: Write the backup
      sprayguard.core.backup_write:
        settings_only: false
      register: backup_written
