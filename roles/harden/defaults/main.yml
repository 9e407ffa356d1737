---
harden_timeout: 300
