---
argument_specs:
  main:
    short_description: Find the cluster's settings and each host's system, before any job needs them
    description: Changes no node. Reads Kubespray's variables.
    options:
      discover_timeout:
        description: Seconds for a host to name its system. One that is silent keeps the inventory's paths.
        type: int
        default: 15
