"""What verify observes on a node. It judges nothing."""
