"""What would stop an upgrade halfway."""
