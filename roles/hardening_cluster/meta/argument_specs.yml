---
argument_specs:
  main:
    short_description: The part of the strict profile that lives in the API
    description: Runs once, on a control plane. Switching a variable off does not undo an earlier run.
    options:
      hardening_cluster_deny_traffic:
        description: Whether each namespace with no NetworkPolicy gets one that allows only DNS. On in C(cis_strict).
        type: bool
        default: false
      hardening_cluster_unmount_tokens:
        description: Whether the service accounts named C(default) mount no token. On in C(cis_strict).
        type: bool
        default: false
      hardening_cluster_private_proxy_files:
        description: Whether only root can read kube-proxy's kubeconfig. On in C(cis_strict).
        type: bool
        default: false
      hardening_cluster_skip_namespaces:
        description: Namespaces whose policies and accounts are left alone. C(*) stands for any text.
        type: list
        elements: str
        default: []
