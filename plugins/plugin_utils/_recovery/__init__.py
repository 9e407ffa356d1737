"""Replacing lost control planes and etcd members, and the guard for Kubespray's own recovery."""
