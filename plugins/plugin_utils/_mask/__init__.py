"""Keeping secrets out of the output."""
