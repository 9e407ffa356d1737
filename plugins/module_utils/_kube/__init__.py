"""Kubernetes on a node: kubectl, manifests and processes."""
