# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_unprivileged
short_description: Make this host's etcd run as the user etcd
description:
  - Internal to the role C(sprayguard.core.hardening_nodes). Run it on one member at a time.
  - Adds a systemd drop-in to each of Kubespray's etcd units, and restarts the member only while all are healthy.
  - If the member does not come back, the drop-in is taken away again.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  script: {description: The text of the script that prepares each start., type: str, required: true}
  member: {description: The host's name in the inventory., type: str, required: true}
  cert_dir: {description: Kubespray's C(etcd_cert_dir)., type: path, required: true}
  bin_dir: {description: Kubespray's C(bin_dir)., type: path, required: true}
  root: {description: The folder that holds C(etc) and C(run)., type: path, default: /}
  timeout: {description: Seconds to wait for etcd to be healthy., type: int, default: 90}
attributes:
  check_mode: {description: Tells which units it would restart., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Run etcd as its own user
  sprayguard.core.etcd_unprivileged:
    script: "{{ lookup('ansible.builtin.file', 'etcd-prepare.sh', rstrip=false) }}"
    member: "{{ inventory_hostname }}"
    cert_dir: /etc/ssl/etcd/ssl
    bin_dir: /usr/local/bin
  throttle: 1
"""

RETURN = r"""
restarted: {description: The units that were restarted., type: list, elements: str, returned: success}
"""

import os
import pwd

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.kinds import NativeEtcd
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import PORTS
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.own_user import OwnUser
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "script": {"type": "str", "required": True},
            "member": {"type": "str", "required": True},
            "cert_dir": {"type": "path", "required": True},
            "bin_dir": {"type": "path", "required": True},
            "root": {"type": "path", "default": "/"},
            "timeout": {"type": "int", "default": 90},
        },
        supports_check_mode=True,
    )
    params = module.params
    layout = NodeLayout(
        params["member"], root=params["root"].rstrip("/"), bin_dir=params["bin_dir"], etcd_cert_dir=params["cert_dir"]
    )
    members = [NativeEtcd(layout, cluster) for cluster in PORTS]
    restarted, renewed = [], False

    def label(path: str) -> None:
        module.set_context_if_different(path, module.selinux_default_context(path), False)

    try:
        for member in (member for member in members if os.path.exists(member.drop_in.service)):
            change = OwnUser(member, params["script"], params["timeout"])
            if change.is_due(pwd.getpwnam("etcd").pw_uid):
                restarted.append(member.unit)
                if not module.check_mode:
                    change.switch(label)
            elif not module.check_mode:
                renewed |= member.take_up_certificates()
    except KeyError:
        module.fail_json(msg="This host has no user etcd. Create it and its group, then run this playbook again.")
    except (NodeError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=bool(restarted) or renewed, restarted=restarted)


if __name__ == "__main__":
    main()
