---
upgrade_guard_skip: []
upgrade_guard_free_gb: 2
upgrade_guard_timeout: 600
