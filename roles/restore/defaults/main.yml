---
restore_from: ""
restore_identity: "{{ query('sprayguard.core.cluster', 'own_backup_key')[0] }}"
restore_confirm: ""
restore_timeout: 300
restore_connect_timeout: 15
