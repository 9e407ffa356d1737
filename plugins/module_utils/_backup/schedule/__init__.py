"""Backups that the nodes make by themselves. docs/schedule.md says how the hosts work together."""
