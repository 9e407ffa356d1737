"""Rebooting the hosts in turn."""
