"""restore_drill.yml: proves on the controller that a backup restores."""
