---
rotate_service_account_key_until: ""
rotate_service_account_key_rollback: false
rotate_service_account_key_give_up: []
rotate_service_account_key_keep_pods: []
rotate_service_account_key_restart_pods: []
rotate_service_account_key_timeout: 300
