---
- name: Work out the operating system's baseline
  sprayguard.core.hardening_os_plan:
  register: _hardening_os_plan
