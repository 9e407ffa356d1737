---
argument_specs:
  main:
    short_description: The part of the hardening profile that Kubespray has no variable for
    description: Sets owners and modes, and takes root away from etcd. Reads Kubespray's variables for paths and owners.
    options:
      hardening_nodes_etcd_unprivileged:
        description: Whether etcd on the host runs as the user etcd. Switching it off does not undo an earlier run.
        type: bool
        default: true
      hardening_nodes_etcd_timeout:
        description: Seconds to wait for etcd to be healthy, before and after a member's restart.
        type: int
        default: 90
      hardening_nodes_private_cni_files:
        description: Whether only root can read the network plugin's files. On in C(cis_strict).
        type: bool
        default: false
      hardening_nodes_root:
        description: The folder that holds the paths which Kubespray fixes, such as C(etc/systemd).
        type: path
        default: /
