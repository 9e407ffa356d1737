"""The controller's half of k8s_query and kube_client."""
