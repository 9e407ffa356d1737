---
# Copy this folder (`cp -r inventory/sample inventory/mycluster`), then list your machines in the copy.
# As shipped it names no host, so it connects to nothing. Under `lab/run` the lab's nodes stand in for this file.
kube_control_plane:
  hosts:
    # cp1: {ansible_host: 192.0.2.11, ip: 192.0.2.11}
    # cp2: {ansible_host: 192.0.2.12, ip: 192.0.2.12}
    # cp3: {ansible_host: 192.0.2.13, ip: 192.0.2.13}

kube_node:
  hosts:
    # w1: {ansible_host: 192.0.2.21, ip: 192.0.2.21}

etcd:
  children:
    kube_control_plane:

k8s_cluster:
  children:
    kube_control_plane:
    kube_node:
