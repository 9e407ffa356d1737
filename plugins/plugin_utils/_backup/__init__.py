"""The controller's side of backup.yml and restore.yml."""
