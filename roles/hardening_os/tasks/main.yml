---
- name: Work out the baseline
  ansible.builtin.import_tasks: plan.yml

- name: Set its variables
  ansible.builtin.set_fact:
    "{{ item.key }}": "{{ item.value }}"  # noqa: var-naming[no-jinja]
  loop: "{{ _hardening_os_plan.variables | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Gather the facts that it needs
  ansible.builtin.setup:
    gather_subset: ["!all", mounts, virtual]
  timeout: 120

- name: Keep a way back
  sprayguard.core.hardening_os_step:
    step: begin
    seconds: "{{ hardening_os_timeout }}"
    sysctls: "{{ _hardening_os_plan.sysctls }}"

# Included by a variable, since the collection is optional.
- name: Apply the baseline, and prove it
  vars:
    _hardening_os_collection: devsec.hardening
  timeout: "{{ 2 * hardening_os_timeout | int + 600 }}"
  block:
    - name: Harden the operating system
      ansible.builtin.include_role:
        name: "{{ _hardening_os_collection }}.os_hardening"

    - name: Have the operating system take that up
      ansible.builtin.meta: flush_handlers

    - name: Shorten the way back
      sprayguard.core.hardening_os_step:
        step: extend
        seconds: "{{ [hardening_os_timeout | int, 120] | min }}"

    - name: Harden the SSH server
      ansible.builtin.include_role:
        name: "{{ _hardening_os_collection }}.ssh_hardening"

    - name: Have the SSH server take that up
      ansible.builtin.meta: flush_handlers

    - name: Prove that a new login and sudo work
      sprayguard.core.hardening_os_step:
        step: prove
      delegate_to: "{{ item }}"
      loop: "{{ [inventory_hostname] + _hardening_os_plan.behind }}"

    - name: Keep the baseline
      sprayguard.core.hardening_os_step:
        step: keep
  rescue:
    - name: Put the old files back, or wait until the host does
      sprayguard.core.hardening_os_step:
        step: undo
        seconds: "{{ hardening_os_timeout }}"
      register: _hardening_os_undone

    - name: Stop at this host
      vars:
        _hardening_os_failed: "{{ ansible_failed_result.results | default([ansible_failed_result]) | select('failed') | first }}"
      ansible.builtin.fail:
        msg: >-
          The baseline failed on {{ inventory_hostname }}, at '{{ ansible_failed_task.name }}':
          {{ _hardening_os_failed.msg | default('see above.') }} {{ _hardening_os_undone.outcome }} No further host was
          touched. Correct the variable of devsec.hardening that caused it, and run this again.
