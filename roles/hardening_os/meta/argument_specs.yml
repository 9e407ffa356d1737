---
argument_specs:
  main:
    short_description: Give a host's operating system and SSH server the baseline of devsec.hardening
    description: Proves that a new login and sudo still work, and puts the old files back if they do not.
    options:
      hardening_os:
        description: >-
          Whether the deploys and C(harden.yml) apply the baseline. A member of etcd outside C(k8s_cluster) follows
          the first control plane. A bastion needs a value of its own.
        type: bool
        default: false
      hardening_os_timeout:
        description: Seconds after which a host undoes the baseline by itself, unless a new login was proven.
        type: int
        default: 900
