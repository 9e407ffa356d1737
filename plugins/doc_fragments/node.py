class ModuleDocFragment:
    LAYOUT = """
options:
  layout:
    description:
      - The node's names, roles and paths, as the roles make them from Kubespray's variables.
      - What it lacks has Kubespray's default. An option that is named like one of its keys replaces that key.
    type: dict
"""

    DOCUMENTATION = (
        LAYOUT
        + """\
  node: {description: "The node's name in Kubernetes, or nothing for its host name.", type: str}
  bin_dir: {description: "The folder of kubeadm, kubectl and crictl.", type: path}
  config_dir: {description: Kubernetes' configuration folder., type: path}
  manifest_dir: {description: The folder of the static pods., type: path}
  ignored_pods:
    description: Patterns of C(namespace/name), for pods that need not stay ready.
    type: list
    elements: str
    default: []
  kubelet_health: {description: The address and port at which the kubelet tells its health., type: str}
  lock: {description: This run's file in the operator lock. Without that file nothing is done., type: str, default: ""}
  timeout: {description: Seconds that the components get to come up., type: int, default: 300}
"""
    )

    ROLLING = """
options:
  server: {description: "This node's API server, if not the one in its manifest.", type: str, default: ""}
  other_servers: {description: The API servers that must be ready first., type: list, elements: str, default: []}
"""
