---
argument_specs:
  main:
    short_description: Prove that a Kubespray cluster is healthy
    description:
      - Prints one table, writes C(artifacts/verify.json), and fails on a failure or an unknown. Changes no node.
      - The check C(network) starts pods in a namespace of its own, and removes them again.
      - List the role C(kubernetes_sigs.kubespray.kubespray_defaults) first; paths and settings come from there.
    options:
      verify_wait:
        description: Seconds for which to look again while a fault may pass. 10 in verify.yml, otherwise 180.
        type: int
      verify_timeout:
        description: Seconds that a host may take to connect, and an API server to answer.
        type: int
        default: 10
      verify_network_timeout:
        description: Seconds for each step of the check C(network), such as the start of its pods. 60 in verify.yml, otherwise 180.
        type: int
      verify_skip:
        description: Checks to leave out. The report lists them as skipped.
        type: list
        elements: str
        choices: [nodes, etcd, pods, dns, network, encryption, secrets, certificates, flags, backup]
        default: []
      verify_ca_warn_days:
        description: Warn of a CA with fewer days left.
        type: int
        default: 180
      verify_certificate_warn_days:
        description: Warn of a certificate with fewer days left.
        type: int
        default: 30
      verify_certificate_fail_days:
        description: Fail on a certificate with fewer days left.
        type: int
        default: 7
      verify_backup_warn_days:
        description: With no C(backup_schedule), warn when the newest backup is older.
        type: int
        default: 7
      verify_drill_warn_days:
        description: Warn when the last drill is older.
        type: int
        default: 35
