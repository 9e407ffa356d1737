"""k8s_query, and the kubeconfig that the role kube_client prepares."""
