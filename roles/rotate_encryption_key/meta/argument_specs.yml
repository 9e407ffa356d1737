---
argument_specs:
  main:
    short_description: Replace the key that encrypts Secrets in etcd, or finish an interrupted rotation
    options:
      rotate_encryption_key_timeout:
        description: Seconds that a restarted API server gets to be ready, before its old file is put back.
        type: int
        default: 300
