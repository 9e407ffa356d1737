"""A control plane's part in giving people access."""
