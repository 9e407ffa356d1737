---
argument_specs:
  main:
    short_description: Show how a live cluster differs from the inventory
    options:
      plan_fail_on_change:
        description: Whether any difference fails the run, as a nightly job would want.
        type: bool
        default: false
