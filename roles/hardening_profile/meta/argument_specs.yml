---
argument_specs:
  main:
    short_description: Set the variables of the hardening profile that the inventory asks for
    description:
      - Reads C(hardening_profile), which is C(none), C(cis) or C(cis_strict), and Kubespray's variables. Changes nothing on a node.
      - The controls are in C(files/controls.yml).
    options:
      hardening_profile_kubelet_addresses:
        description: IP addresses and ranges that kubelets may talk to, besides the cluster's own.
        type: raw
        default: []
      hardening_profile_connect_timeout:
        description: Seconds to wait for a control plane's SSH port.
        type: int
        default: 15
