---
hardening_profile_kubelet_addresses: []
hardening_profile_connect_timeout: 15
