"""Revoking and removing what a deploy leaves behind."""
