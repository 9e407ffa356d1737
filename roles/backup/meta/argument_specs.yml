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
      backup_schedule:
        description: When the nodes back the cluster up, as a calendar expression of systemd. In UTC, unless it names a zone.
        type: str
        default: ""
      backup_keep_daily:
        description: For how many days one scheduled backup stays, besides the newest C(backup_keep).
        type: int
        default: 7
      backup_keep_weekly:
        description: The same for weeks.
        type: int
        default: 4
      backup_node_dir:
        description: Where a node makes and keeps scheduled backups. C(/var/lib/sprayguard) by default.
        type: path
      backup_metrics_dir:
        description: The folder of the node exporter's textfile collector. If it is empty, no metrics are written.
        type: str
        default: /var/lib/prometheus/node-exporter
      backup_remote:
        description: Where backups are uploaded, as rclone's C(NAME:FOLDER) or the absolute path of a mounted folder.
        type: str
        default: ""
      backup_remote_config:
        description: The settings of that remote. A mapping of its name to them, or the text of an C(rclone.conf).
        type: raw
        default: ""
      backup_remote_environment:
        description: More environment variables for rclone on the nodes. Kubespray's C(proxy_env) by default.
        type: dict
      backup_age_url:
        description: Where the nodes get age, as a .tar.gz or .zip. Its release 1.3.1 under Kubespray's C(github_url) by default.
        type: str
      backup_age_checksum:
        description: Its checksum, as C(sha256:DIGITS). Pinned for amd64 and arm64.
        type: str
      backup_rclone_url:
        description: Where the nodes get rclone, as a .tar.gz or .zip. Its release 1.73.3 under Kubespray's C(github_url) by default.
        type: str
      backup_rclone_checksum:
        description: Its checksum, as C(sha256:DIGITS). Pinned for amd64 and arm64.
        type: str
