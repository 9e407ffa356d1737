"""The controller's half of the verify role: what to expect, and the verdict."""
