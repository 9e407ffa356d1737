---
argument_specs:
  main:
    short_description: Show what would bring a live node to the hardening profile
    description:
      - Changes nothing. C(harden.yml) goes on with this role's other task files, in an order that keeps the API up.
    options:
      harden_timeout:
        description: Seconds that a restarted component gets to be ready, before its old files are put back.
        type: int
        default: 300
      rollout_ignore_pods:
        description: >-
          Patterns of C(namespace/name), such as C(batch/*), for pods that need not stay ready while this job, a
          rotation or a renewal restarts something.
        type: list
        elements: str
