"""A node's part in replacing a CA, or the key that signs tokens."""
