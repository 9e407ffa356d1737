# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: backup_pack
short_description: Put etcd's snapshot, or a host's files, into an encrypted file for the controller to fetch
description:
  - Internal to the role C(sprayguard.core.backup). Give either O(etcd) or O(roots).
  - In check mode it looks, and writes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  spool: {description: The file to write., type: path, required: true}
  secret: {description: Its key., type: str, required: true}
  host: {description: The host's name in the inventory., type: str, required: true}
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict}
  roots: {description: The files and folders to pack., type: list, elements: path}
  skipped: {description: Patterns of the paths to leave out., type: list, elements: str, default: []}
  events: {description: Whether the snapshot is of the second etcd for events., type: bool, default: false}
  paths:
    description: In place of O(layout), C(bin_dir), C(config_dir), C(manifest), C(etcd_env) and C(etcd_data_dir).
    type: dict
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Pack the PKI
  sprayguard.core.backup_pack:
    spool: /var/tmp/sprayguard-spool-cp1/spool
    secret: "{{ one_time_secret }}"
    host: cp1
    roots: [/etc/kubernetes]
"""

RETURN = """
found: {description: The entry for the backup's manifest., type: dict, returned: success}
size: {description: The bytes written., type: int, returned: unless in check mode}
"""

import os
import tarfile
from typing import Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._backup.pack import pack_files, pack_snapshot
from ansible_collections.sprayguard.core.plugins.module_utils._backup.spool import Spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT


def as_fields(paths: Mapping[str, str] | None) -> dict[str, str]:
    if not paths:
        return {}
    root = os.path.dirname(os.path.dirname(paths["etcd_env"])).rstrip("/")
    return {**paths, "manifest_dir": os.path.dirname(paths["manifest"]), "root": root}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "spool": {"type": "path", "required": True},
            "secret": {"type": "str", "required": True, "no_log": True},
            "host": {"type": "str", "required": True},
            "etcd": {"type": "dict"},
            "roots": {"type": "list", "elements": "path"},
            "skipped": {"type": "list", "elements": "str", "default": []},
            "events": {"type": "bool", "default": False},
            "paths": {"type": "dict"},
            **LAYOUT,
        },
        required_one_of=[("etcd", "roots")],
        mutually_exclusive=[("etcd", "roots")],
        supports_check_mode=True,
    )
    params, look_only = module.params, module.check_mode
    layout, spool = NodeLayout.of({**params, **as_fields(params["paths"])}), Spool(params["spool"], params["secret"])
    try:
        if params["etcd"]:
            found = pack_snapshot(kinds.member(layout, EVENTS if params["events"] else MAIN), spool, look_only)
        else:
            found = pack_files(layout, params["roots"], params["skipped"], spool, look_only)
        size = 0 if look_only else os.path.getsize(spool.path)
    except (NodeError, tarfile.TarError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, found=found, size=size)


if __name__ == "__main__":
    main()
