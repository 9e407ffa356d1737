"""A node's part in a backup and in a restore."""
