---
argument_specs:
  main:
    short_description: Write etcd's snapshot, the PKI and the encryption key to one encrypted file on the controller
    options:
      backup_recipients:
        description: The public keys that open a backup, age's or SSH's. A list, or a text with one on each line.
        type: raw
        default: []
      backup_dir:
        description: The folder on the controller. C(artifacts/backups) in the inventory's folder by default.
        type: path
      backup_keep:
        description: How many backups of one cluster and one kind stay. With 0, all do.
        type: int
        default: 7
      backup_first:
        description: Whether a rotation, C(harden.yml) and C(upgrade_cluster.yml) start with a backup.
        type: bool
        default: true
      backup_spool_dir:
        description: Where a snapshot lies on a node, encrypted, while it is copied. C(/var/tmp) by default.
        type: path
      backup_connect_timeout:
        description: Seconds to wait for an SSH connection before a host counts as dead.
        type: int
        default: 15
