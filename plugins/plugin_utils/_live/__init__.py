"""The settings that a live cluster cannot change."""
