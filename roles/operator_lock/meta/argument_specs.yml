---
argument_specs:
  main:
    short_description: Keep other operators off the cluster until this run ends, and refuse while a job is unfinished
    options:
      operator_lock_dir:
        description: The lock's folder on each control plane and etcd member. It should be in memory. C(/run/sprayguard) by default.
        type: path
      operator_lock_abandon:
        description: Lets C(reset.yml) go on although a rotation or a restore is unfinished.
        type: bool
        default: false
      operator_lock_connect_timeout:
        description: Seconds to wait for an SSH connection before a host counts as dead.
        type: int
        default: 15
