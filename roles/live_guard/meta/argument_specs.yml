---
argument_specs:
  main:
    short_description: Refuse a change of the settings that a live cluster cannot survive
    options:
      live_guard_allow:
        description: The variables that may differ from the live cluster's, for a migration that you carry out yourself.
        type: list
        elements: str
        default: []
      live_guard_connect_timeout:
        description: Seconds to wait for a control plane or a member of etcd.
        type: int
        default: 15
