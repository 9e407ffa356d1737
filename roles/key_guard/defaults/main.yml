---
key_guard_connect_timeout: 15
key_guard_store_keys: true
