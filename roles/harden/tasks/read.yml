---
- name: Restart the control plane with the profile's flags, able to read encrypted data
  sprayguard.core.harden_step:
    part: control_plane
    read_only: true
