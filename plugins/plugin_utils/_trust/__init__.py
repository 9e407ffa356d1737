"""Planning the replacement of a CA, or of the key that signs tokens."""
