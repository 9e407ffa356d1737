"""etcd's members, however Kubespray runs them."""
