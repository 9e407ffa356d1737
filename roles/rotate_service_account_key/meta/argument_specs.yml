---
argument_specs:
  main:
    short_description: Replace the key that signs service account tokens, or go on with doing so
    options:
      rotate_service_account_key_until:
        description: Pause after `trust_both`, `sign_with_new` or `renew_tokens`.
        type: str
        default: ""
      rotate_service_account_key_rollback:
        description: Go back to the old keys. That works until the last stage has begun.
        type: bool
        default: false
      rotate_service_account_key_give_up:
        description: Nodes that are down, and that the last stage may cut off.
        type: list
        elements: str
        default: []
      rotate_service_account_key_keep_pods:
        description: Patterns of `namespace/name`, for pods that you restart yourself.
        type: list
        elements: str
        default: []
      rotate_service_account_key_restart_pods:
        description: Patterns of `namespace/name`, for pods that read their token only when they start.
        type: list
        elements: str
        default: []
      rotate_service_account_key_timeout:
        description: Seconds that a restarted component or pod gets to be ready, and that a disruption budget may hold a pod.
        type: int
        default: 300
