---
_steady_etcd_files: >-
  {{ ['ca.pem']
     + ['member-', 'admin-'] | product(groups['etcd'], ['.pem']) | map('join') | list
     + ['node-'] | product(groups['k8s_cluster'], ['.pem']) | map('join') | list }}
