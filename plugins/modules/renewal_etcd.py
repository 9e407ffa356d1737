# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: renewal_etcd
short_description: Give a host its renewed certificates for etcd, and check what a member serves
description:
  - Internal to the role C(sprayguard.core.renew_certificates).
  - Restarts nothing, since etcd and its clients read these files for each connection.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  paths: {description: The files to renew., type: list, elements: path, required: true}
  renewed: {description: The new PEM for each old one., type: dict, required: true}
  served: {description: "The member's own certificate, if this host is one.", type: path}
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict, required: true}
  root: {description: The folder that holds C(etc) and C(run)., type: str, default: ""}
  lock: {description: This run's file in the operator lock., type: str, default: ""}
  timeout: {description: Seconds to wait for the member., type: int, default: 300}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Renew etcd's certificates
  sprayguard.core.renewal_etcd:
    paths: [/etc/ssl/etcd/ssl/node-w1.pem]
    renewed: "{{ renewed }}"
    etcd: "{{ etcd }}"
"""

RETURN = ""

import os

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.drop_in import DropIn
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._pki.served import require_served
from ansible_collections.sprayguard.core.plugins.module_utils._renewal import renewal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock


def refresh_copies(root: str) -> bool:
    """Under the hardening profile, etcd works from copies."""
    changed = False
    for drop_in in (DropIn(root, "etcd"), DropIn(root, "etcd-events")):
        if os.path.exists(drop_in.script) and os.path.isdir(drop_in.copies):
            changed |= bool(run(*drop_in.refresh_command))
    return changed


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "paths": {"type": "list", "elements": "path", "required": True},
            "renewed": {"type": "dict", "required": True},
            "served": {"type": "path"},
            "etcd": {"type": "dict", "required": True},
            "root": {"type": "str", "default": ""},
            "lock": {"type": "str", "default": ""},
            "timeout": {"type": "int", "default": 300},
        }
    )
    params, tls = module.params, module.params["etcd"]["tls"]
    try:
        with lock.step(params["lock"]):
            for path in map(os.path.realpath, params["paths"]):
                put(path, renewal.swap(read(path) or "", params["renewed"]))
            changed = refresh_copies(params["root"]) or bool(params["paths"])
        if params["served"]:
            check = params["etcd"]["endpoint"], params["served"], tls["cacert"], (tls["cert"], tls["key"])
            persist(lambda: require_served(*check), params["timeout"])
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{error}. See `journalctl -u etcd` on this host, and run this again.")
    module.exit_json(changed=changed)


if __name__ == "__main__":
    main()
