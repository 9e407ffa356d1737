---
rotate_ca_only: []
rotate_ca_until: ""
rotate_ca_rollback: false
rotate_ca_give_up: []
rotate_ca_keep_pods: []
rotate_ca_timeout: 300
