---
# meta/argument_specs.yml describes these. ~ and $NAME are expanded on the scanned host.
tmp_audit_paths:
  - /tmp
  - /var/tmp
  - /dev/shm
  - $TMPDIR
  - ~/.ansible/tmp
  - ~$SUDO_USER/.ansible/tmp
  - "{{ _tmp_audit_remote_tmp if _tmp_audit_remote_tmp is match('[/~$]') else '~/' + _tmp_audit_remote_tmp }}"
tmp_audit_delegates: []
tmp_audit_kubespray_delegates: true
tmp_audit_originals: []
tmp_audit_allow: []
tmp_audit_fail_on: never
tmp_audit_remove: false
tmp_audit_max_size: 8388608
tmp_audit_max_depth: 32
