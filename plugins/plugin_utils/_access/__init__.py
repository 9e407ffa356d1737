"""A short-lived kubeconfig for each person, and the end of it."""
