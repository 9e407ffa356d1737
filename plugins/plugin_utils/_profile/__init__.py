"""The hardening profile: its controls, what they come to on one host, and what is refused."""
