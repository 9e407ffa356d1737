# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: etcd_first_start
short_description: Let a new etcd member start as the user etcd, so that it needs no restart later
description:
  - Internal to the role C(sprayguard.core.hardening_nodes). Needs no Python on the host.
  - Leaves a host to M(sprayguard.core.etcd_unprivileged) if it has etcd already, or if that user might not work there.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  script: {description: The text of the script that prepares each start., type: str, required: true}
  data_dir: {description: Kubespray's C(etcd_data_dir)., type: path, required: true}
  bin_dir: {description: Kubespray's C(bin_dir)., type: path, required: true}
  root: {description: The folder that holds C(etc) and C(run)., type: path, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Let a new member start as the user etcd
  sprayguard.core.etcd_first_start:
    script: "{{ lookup('ansible.builtin.file', 'etcd-prepare.sh', rstrip=false) }}"
    data_dir: /var/lib/etcd
    bin_dir: /usr/local/bin
    root: /
"""
