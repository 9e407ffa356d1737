---
argument_specs:
  main:
    short_description: Check an upgrade before it begins, and the cluster's health after each node
    options:
      upgrade_guard_skip:
        description: >-
          The checks that shall not stop the upgrade, among C(skew), C(apis), C(flags), C(budgets), C(etcd),
          C(etcd_version), C(disk) and C(downloads).
        type: list
        elements: str
        default: []
      upgrade_guard_free_gb:
        description: The space that the folders for downloads, programs, images and etcd must have.
        type: float
        default: 2
      upgrade_guard_timeout:
        description: Seconds for an image to be pulled, and for the cluster to be as healthy as before after a node.
        type: int
        default: 600
