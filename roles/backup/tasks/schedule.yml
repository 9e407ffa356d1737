---
- name: Remove the backup timers, or see which programs they lack
  sprayguard.core.backup_timers:
    step: "{{ 'remove' if _backup_timers_go | default(false) else 'look' }}"
  register: _backup_timers
  vars: &patience
    ansible_ssh_timeout: "{{ backup_connect_timeout }}"

# Also where it is not lacking, since under download_run_once one host fetches for all.
- name: Download those programs
  ansible.builtin.include_role:
    name: kubernetes_sigs.kubespray.download
    tasks_from: download_file
  vars:
    download: "{{ download_defaults | combine(_backup_timers.downloads[_backup_release]) }}"  # noqa: var-naming[no-role-prefix]
  loop: "{{ _backup_lacking | select('in', _backup_timers.downloads | default({})) }}"
  loop_control:
    loop_var: _backup_release
  when: not ansible_check_mode

- name: Install the backup timers
  sprayguard.core.backup_timers:
    step: install
  vars: *patience
  when: _backup_timers.downloads is defined
