---
all:
  etcd_deployment_type: kubeadm
