---
# Any of Kubespray's variables can go here; kubespray/inventory/sample/group_vars describes them.
cluster_name: cluster.local

# Encrypt Secrets in etcd. The key is made on the first run, and read from the control planes from then on.
kube_encrypt_secret_data: true
