"""A node's part in renewing certificates."""
