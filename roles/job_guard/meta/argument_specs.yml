---
argument_specs:
  main:
    short_description: Refuse a restore, a rotation or a renewal that would miss a host, or that does not know the cluster's etcd
    options: {}
