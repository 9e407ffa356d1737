"""Deciding which certificates to renew."""
