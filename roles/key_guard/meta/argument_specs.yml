---
argument_specs:
  main:
    short_description: Read the live keys, refuse to endanger them, and pin the keys for this run
    description:
      - Needs Kubespray's groups and the variables of its role kubespray_defaults. Changes nothing on a node.
    options:
      key_guard_connect_timeout:
        description: Seconds to wait for an SSH connection before a control plane counts as dead.
        type: int
        default: 15
      key_guard_store_keys:
        description: Whether to keep copies of the keys in C(credentials/). Without them the nodes alone hold the keys.
        type: bool
        default: true
