---
argument_specs:
  main:
    short_description: Where Kubespray puts things on a host, as variables for Sprayguard's other roles
    options: {}
