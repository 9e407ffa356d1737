"""Keys, certificates and requests, with the standard library and openssl."""
