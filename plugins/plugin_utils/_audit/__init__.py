"""The controller's half of the audit."""
