---
- name: Let only root read the network plugin's files
  sprayguard.core.tighten_files:
    rules: ["{{ _hardening_nodes_cni_files }}"]
  timeout: 300
