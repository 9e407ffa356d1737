"""Rotating the encryption key."""
