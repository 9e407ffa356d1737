---
argument_specs:
  main:
    short_description: Find stray credentials on every host and the controller
    description: Writes audit.json. List Kubespray's role kubespray_defaults first to have its folders checked too.
    options:
      tmp_audit_paths:
        description:
          - Folders to search. C(~) and C($NAME) are expanded on the host.
          - By default C(/tmp), C(/var/tmp), C(/dev/shm), C($TMPDIR), C(remote_tmp), and C(~/.ansible/tmp) of both users.
        type: list
        elements: str
      tmp_audit_controller_paths:
        description: Folders to search on the controller. When unset, C(tmp_audit_paths) as C(all) or C(-e) sets it.
        type: list
        elements: str
      tmp_audit_delegates:
        description: Hosts that your tasks delegate to. They are scanned even outside --limit or the inventory.
        type: list
        elements: str
        default: []
      tmp_audit_kubespray_delegates:
        description: Scan the first control plane and the first etcd member even outside --limit.
        type: bool
        default: true
      tmp_audit_originals:
        description: More kubeconfigs and key files, or folders of them, that prove a temp file to be a copy.
        type: list
        elements: str
        default: []
      tmp_audit_allow:
        description: Findings to accept. Each has a reason, a path or fingerprint, and perhaps a host or kind.
        type: list
        elements: dict
        default: []
      tmp_audit_fail_on:
        description: Which remaining findings fail the run. C(live) includes those that could not be judged.
        type: str
        choices: [never, live, any]
        default: never
      tmp_audit_remove:
        description: Remove disposable copies. The wrappers and cleanup.yml set it, unless C(-e) says otherwise.
        type: bool
        default: false
      tmp_audit_max_size:
        description: Bytes to read from one file, and to unpack from a gzip file.
        type: int
        default: 8388608
      tmp_audit_max_depth:
        description: Levels of folders to enter.
        type: int
        default: 32
