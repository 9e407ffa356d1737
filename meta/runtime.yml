---
requires_ansible: ">=2.18.7,<2.19.0"
