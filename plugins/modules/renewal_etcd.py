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
  renewed: {description: The new PEM for each old one. A new private key may follow it., type: dict, required: true}
  served: {description: "The member's own certificate, if O(layout) does not tell it.", type: path}
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict}
  root: {description: The folder that holds C(etc) and C(run)., type: str}
  lock: {description: This run's file in the operator lock., type: str, default: ""}
  timeout: {description: Seconds to wait for the member., type: int, default: 300}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Renew etcd's certificates
  sprayguard.core.renewal_etcd:
    paths: [/etc/ssl/etcd/ssl/node-w1.pem]
    renewed: "{{ renewed }}"
    etcd: "{{ etcd }}"
"""

RETURN = ""

import functools
from dataclasses import replace

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._renewal.etcd import renew_files
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "paths": {"type": "list", "elements": "path", "required": True},
            "renewed": {"type": "dict", "required": True, "no_log": True},
            "served": {"type": "path"},
            "etcd": {"type": "dict"},
            "root": {"type": "str"},
            **LAYOUT,
            "lock": {"type": "str", "default": ""},
            "timeout": {"type": "int", "default": 300},
        }
    )
    params, layout = module.params, NodeLayout.of(module.params)
    members = kinds.members(replace(layout, is_etcd=layout.is_etcd or bool(params["served"])))
    try:
        with lock.step(params["lock"]):
            renew_files(Journal(layout.journal("etcd-certificates")), params["paths"], params["renewed"])
            changed = any([*(member.take_up_certificates() for member in members), params["paths"]])
        for member in members:
            persist(functools.partial(member.require_served, params["served"]), params["timeout"])
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{error}. See `{kinds.member(layout).log_command}` on this host, and run this again.")
    module.exit_json(changed=changed)


if __name__ == "__main__":
    main()
