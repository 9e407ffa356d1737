"""The difference between the inventory and a live cluster, and the plan that closes it."""
