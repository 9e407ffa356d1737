---
hardening_cluster_deny_traffic: false
hardening_cluster_unmount_tokens: false
hardening_cluster_private_proxy_files: false
hardening_cluster_skip_namespaces: []
