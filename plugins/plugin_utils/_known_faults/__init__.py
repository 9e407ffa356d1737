"""Settings with which the pinned Kubespray is known to go wrong."""
