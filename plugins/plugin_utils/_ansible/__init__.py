"""All that leans on ansible-core's internals."""
