"""The controller's half of the verify role: whom to ask, what to expect, and the verdict."""
