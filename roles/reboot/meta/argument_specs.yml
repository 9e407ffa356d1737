---
argument_specs:
  main:
    short_description: Drain and reboot the hosts in turn
    options:
      reboot_only_needed:
        description: Whether only those hosts reboot whose system says that a reboot is due.
        type: bool
        default: false
      reboot_drain:
        description: Whether a node's pods are evicted first.
        type: bool
        default: true
      reboot_allow_outage:
        description: Whether a member of an etcd with fewer than three may reboot. The API is down meanwhile.
        type: bool
        default: false
      reboot_timeout:
        description: Seconds for a drain, for a boot, and for the cluster to be as healthy as before.
        type: int
        default: 600
