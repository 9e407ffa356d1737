"""Running kube-bench on a node, and the probes for what it cannot see."""
