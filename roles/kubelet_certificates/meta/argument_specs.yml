---
argument_specs:
  main:
    short_description: Approve kubelet serving certificates for the inventory's own names and addresses
    description: Approves what is pending, and leaves a timer for renewals on every control plane, under any limit.
    options:
      kubelet_certificates_extra_names:
        description: Further DNS names and IP addresses that this host's kubelet may ask for. Set it in the inventory.
        type: list
        elements: str
        default: []
      kubelet_certificates_timeout:
        description: Seconds to wait until the kubelets serve their certificates.
        type: int
        default: 180
      kubelet_certificates_unit_dir:
        description: The folder of systemd's units.
        type: path
        default: /etc/systemd/system
