---
argument_specs:
  main:
    short_description: Refuse a job that would miss a host which it needs
    options: {}
