---
operator_lock_abandon: false
operator_lock_connect_timeout: 15
