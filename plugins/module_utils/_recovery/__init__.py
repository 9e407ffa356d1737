"""Replacing control planes and etcd members that are lost."""
