---
- name: Restart the API server so that it encrypts what it writes
  sprayguard.core.harden_step:
    part: control_plane
