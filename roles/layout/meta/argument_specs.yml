---
argument_specs:
  variables:  # not `main`, which Ansible would validate in every role that depends on this one
    short_description: Where Kubespray puts things on a host, as variables for Sprayguard's other roles
    options: {}
