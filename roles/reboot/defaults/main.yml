---
reboot_only_needed: false
reboot_drain: true
reboot_allow_outage: false
reboot_timeout: 600
