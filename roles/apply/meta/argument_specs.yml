---
argument_specs:
  main:
    short_description: Carry out the plan, node by node
    options:
      apply_plan:
        description: A saved C(plan.json). The run refuses if the cluster or the inventory has changed since.
        type: str
        default: ""
      apply_timeout:
        description: Seconds that a restarted component gets to be ready, before its old files are put back.
        type: int
        default: 300
