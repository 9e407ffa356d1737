---
- name: Back up the cluster, once for all hosts  # noqa: run-once[task]
  run_once: true
  vars:
    ansible_ssh_timeout: "{{ backup_connect_timeout }}"
  block:
    - name: Check the backup's folder and keys
      sprayguard.core.backup_write:
        settings_only: true
      register: _backup_checked

    - name: Read the cluster's identity
      sprayguard.core.survey:
        job: backup
      delegate_to: "{{ item }}"
      loop: "{{ _layout_core_hosts }}"
      no_log: true
      register: _backup_surveys

    - name: Fetch a snapshot from the first etcd member that gives one
      sprayguard.core.backup_fetch:
        part: snapshot
        secret: "{{ _backup_checked.secret }}"
      delegate_to: "{{ item }}"
      loop: "{{ _layout_etcd_hosts | select('in', _backup_answering) or _layout_etcd_hosts[:1] }}"
      loop_control:
        break_when: _backup_snapshots.found is defined
      register: _backup_snapshots

    - name: Fetch a snapshot of the events, if they have an etcd of their own
      sprayguard.core.backup_fetch:
        part: events
        secret: "{{ _backup_checked.secret }}"
      delegate_to: "{{ item }}"
      loop: "{{ _layout_etcd_hosts | select('in', _backup_with_events) }}"
      loop_control:
        break_when: _backup_events.found is defined
      register: _backup_events

    - name: Fetch each host's keys and configuration
      sprayguard.core.backup_fetch:
        part: files
        secret: "{{ _backup_checked.secret }}"
      delegate_to: "{{ item }}"
      loop: "{{ _backup_answering }}"
      register: _backup_hosts

    - name: Write the backup
      sprayguard.core.backup_write:
        settings_only: false
        secret: "{{ _backup_checked.secret }}"
        surveys: "{{ _backup_surveys.results | default([]) }}"
        snapshots: "{{ _backup_snapshots.results | default([]) }}"
        events: "{{ _backup_events.results | default([]) }}"
        files: "{{ _backup_hosts.results | default([]) }}"
      register: backup_written
