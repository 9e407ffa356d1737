---
argument_specs:
  main:
    short_description: Keep Kubespray from reissuing etcd's certificates, and restarting etcd, for no reason
    description: Stands aside if the inventory sets C(force_etcd_cert_refresh). Reads Kubespray's variables.
    options: {}
