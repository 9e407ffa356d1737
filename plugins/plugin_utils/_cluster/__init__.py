"""The cluster as the inventory describes it, and what is read on its hosts."""
