"""The guard before Kubespray's recovery of etcd."""
