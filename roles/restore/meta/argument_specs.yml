---
argument_specs:
  main:
    short_description: Check that a backup can be restored onto the inventory's control planes and etcd members
    description:
      - Changes nothing. C(restore.yml) goes on with this role's other task files.
    options:
      restore_from:
        description: The backup's file on the controller.
        type: path
        default: ""
      restore_identity:
        description: >-
          The file with the private key, age's or SSH's. It may be in Ansible Vault.
          C(backup_identity.creds) in C(credentials_dir) by default.
        type: path
      restore_confirm:
        description: The backup's id, which C(--check) shows. Without it nothing is done.
        type: str
        default: ""
      restore_timeout:
        description: Seconds that etcd and the control plane get to come up.
        type: int
        default: 300
      restore_connect_timeout:
        description: Seconds to wait for an SSH connection before a host counts as dead.
        type: int
        default: 15
