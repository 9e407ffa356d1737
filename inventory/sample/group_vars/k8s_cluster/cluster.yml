---
# Any of Kubespray's variables can go here; kubespray/inventory/sample/group_vars describes them.
cluster_name: cluster.local

# The CIS benchmark's settings, encryption at rest, audit logging and Pod Security; see docs/hardening.md.
# A Kubespray variable that you set yourself wins over the profile.
hardening_profile: cis
