---
restore_from: ""
restore_identity: "{{ _layout_own_identity }}"
restore_confirm: ""
restore_timeout: 300
restore_connect_timeout: 15
