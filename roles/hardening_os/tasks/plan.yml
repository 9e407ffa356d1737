---
- name: Work out the operating system's baseline
  sprayguard.core.hardening_os_plan:
  become: true
  register: _hardening_os_plan
