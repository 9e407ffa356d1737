---
live_guard_allow: []
live_guard_connect_timeout: 15
