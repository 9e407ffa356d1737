"""Approving the kubelets' serving certificates."""
