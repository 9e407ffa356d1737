"""What a node runs now, for a comparison with the inventory, and the change of kube-proxy."""
