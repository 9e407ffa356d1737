---
key_guard_connect_timeout: 15
