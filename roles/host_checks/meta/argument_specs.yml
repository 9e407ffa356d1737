---
argument_specs:
  main:
    short_description: Find out beforehand what would fail a deploy minutes in
    options:
      host_checks_skip:
        description: The checks to leave out, among C(clock), C(name), C(machine_id), C(port), C(mirror) and C(disk).
        type: list
        elements: str
        default: []
      host_checks_free_gb:
        description: The free space that a host must have in C(containerd_storage_dir).
        type: float
        default: 4
