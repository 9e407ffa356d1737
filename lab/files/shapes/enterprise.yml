---
# lab/fence.py adds the addresses of the proxy and the load balancer, and the user with its password.
all:
  download_run_once: true
  etcd_events_cluster_enabled: true

etcd:
  ansible_become: true
