---
plan_fail_on_change: false
