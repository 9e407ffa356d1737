---
argument_specs:
  main:
    short_description: Revoke Kubespray's join tokens, delete kubeadm-certs and the join files, and tighten modes
    options:
      scrub_token_ids:
        description: >-
          Ids (the six characters before the dot) of more tokens to revoke, as a list or separated by commas.
          One that was ever your C(kubeadm_token) stays even so.
        type: raw
        default: []
      scrub_timeout:
        description: Seconds to give each API server.
        type: int
        default: 30
