class ModuleDocFragment:
    DOCUMENTATION = """
options:
  node: {description: "The node's name in Kubernetes, or nothing for its host name.", type: str, required: true}
  bin_dir: {description: "The folder of kubeadm, kubectl and crictl.", type: path, required: true}
  config_dir: {description: Kubernetes' configuration folder., type: path, required: true}
  manifest_dir: {description: The folder of the static pods., type: path, required: true}
  ignored_pods:
    description: Patterns of C(namespace/name), for pods that need not stay ready.
    type: list
    elements: str
    default: []
  kubelet_health: {description: Where the kubelet tells its health., type: str, default: "127.0.0.1:10248"}
  lock: {description: This run's file in the operator lock. Without that file nothing is done., type: str, default: ""}
  timeout: {description: Seconds that the components get to come up., type: int, default: 300}
"""

    ROLLING = """
options:
  server: {description: "This node's API server, if not the one in its manifest.", type: str, default: ""}
  other_servers: {description: The API servers that must be ready first., type: list, elements: str, default: []}
"""
