---
# What the end-to-end deploy adds to the sample inventory
kubernetes_tasks: ../../examples/team_namespace.yml
