---
host_checks_skip: []
host_checks_free_gb: 4
