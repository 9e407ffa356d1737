"""Bringing a live cluster to the hardening profile."""
