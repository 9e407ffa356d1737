---
argument_specs:
  main:
    short_description: Refuse an etcd recovery that would delete data and then fail to restore it
    description:
      - Needs Kubespray's groups and the variables of its role kubespray_defaults. Changes nothing on a node.
    options:
      recovery_guard_connect_timeout:
        description: Seconds to wait for an SSH connection to the first etcd member.
        type: int
        default: 15
