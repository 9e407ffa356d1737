"""The controller's half of the scrub."""
