---
hardening_nodes_etcd_unprivileged: true
hardening_nodes_etcd_timeout: 90
hardening_nodes_private_cni_files: false
hardening_nodes_root: /
