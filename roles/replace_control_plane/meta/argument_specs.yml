---
argument_specs:
  main:
    short_description: Plan the replacement of lost control planes and etcd members
    description:
      - Changes nothing. C(replace_control_plane.yml) and C(recover_control_plane.yml) go on with the other task files.
    options:
      replace_control_plane_timeout:
        description: Seconds that etcd and an API server get to come up.
        type: int
        default: 300
      replace_control_plane_connect_timeout:
        description: Seconds to wait for an SSH connection before a host counts as dead.
        type: int
        default: 15
