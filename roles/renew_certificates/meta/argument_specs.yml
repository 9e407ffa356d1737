---
argument_specs:
  main:
    short_description: Show when each certificate expires, and renew those that are due, one control plane at a time
    options:
      renew_certificates_force:
        description: Whether to renew every certificate but the CAs' and those that kubelets renew by themselves.
        type: bool
        default: false
      renew_certificates_within_days:
        description: A certificate with fewer days left is due.
        type: int
        default: 60
      renew_certificates_ca_warn_days:
        description: Warn of a CA with fewer days left.
        type: int
        default: 730
      renew_certificates_timeout:
        description: Seconds that a restarted component gets to be ready, before its old files are put back.
        type: int
        default: 300
