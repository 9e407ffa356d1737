"""The search for credentials in a host's temp folders."""
