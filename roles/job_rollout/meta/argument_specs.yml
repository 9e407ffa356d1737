---
argument_specs:
  main:
    short_description: Take a job's snapshot, and carry out its plan step by step. Only for Sprayguard's other roles
    options: {}
