"""Turns what kube-bench and our probes saw into one verdict and its reports."""
