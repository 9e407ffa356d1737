---
argument_specs:
  main:
    short_description: Replace the cluster's CAs and every key under them, or go on with doing so
    options:
      rotate_ca_only:
        description: Which of `cluster`, `front_proxy` and `etcd` to replace. None means all three.
        type: list
        elements: str
        default: []
      rotate_ca_until:
        description: Pause after `trust_both`, `move_clients` or `move_servers`.
        type: str
        default: ""
      rotate_ca_rollback:
        description: Go back to the old keys. That works until the last stage has begun.
        type: bool
        default: false
      rotate_ca_give_up:
        description: Nodes that are down, and that the last stage may cut off.
        type: list
        elements: str
        default: []
      rotate_ca_keep_pods:
        description: Patterns of `namespace/name`, for pods that you restart yourself.
        type: list
        elements: str
        default: []
      rotate_ca_timeout:
        description: Seconds that a restarted component or pod gets to be ready, and that a disruption budget may hold a pod.
        type: int
        default: 300
