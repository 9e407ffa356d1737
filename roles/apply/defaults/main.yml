---
apply_plan: ""
apply_timeout: 300
