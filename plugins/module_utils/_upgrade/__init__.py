"""What a node can tell, before an upgrade, of whether it will work."""
