"""The cluster's keys: which are live, and how the controller caches them."""
