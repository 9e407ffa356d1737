---
argument_specs:
  main:
    short_description: Run your kubernetes.core tasks with a checked, private kubeconfig
    description:
      - Checks the kubeconfig, context, server, identity and Python client on the host that executes the role, runs your
        tasks with a private kubeconfig that names files, and removes it even when a task fails.
      - Your tasks can read C(kube_client_session), with C(kubeconfig), C(context), C(server), C(user) and C(groups).
    options:
      kube_client_tasks:
        description: A task file, or a list of them, relative to the playbook. Without one, the role only checks.
        type: list
        elements: str
        default: []
      kube_client_kubeconfig:
        description:
          - A path on the executing host, a list of paths, or the content as a dictionary.
          - The default is that host's E(K8S_AUTH_KUBECONFIG), E(KUBECONFIG) or C(~/.kube/config).
        type: raw
        default: ""
      kube_client_context:
        description: The default is the kubeconfig's current context.
        type: str
        default: ""
      kube_client_ca_cert:
        description: The PEM text of the cluster's CA. If given, a kubeconfig for any other cluster is refused.
        type: str
        default: ""
      kube_client_timeout:
        description: Seconds for the API server to answer the check.
        type: int
        default: 30
