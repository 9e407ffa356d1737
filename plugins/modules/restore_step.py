# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: restore_step
short_description: Do one step of a restore on one host
description:
  - Internal to the role C(sprayguard.core.restore).
  - A task gives only O(step); the action of the same name adds the rest.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [prepare, stop, place, start, wait, finish]}
  host: {description: The host's name in the inventory., type: str, required: true}
  entry: {description: Its entry in the backup's manifest., type: dict, required: true}
  backup: {description: The backup's id., type: str, required: true}
  attempt: {description: Names this restore., type: str, required: true}
  cluster: {description: The names and peer URLs of etcd's members., type: str, required: true}
  bump: {description: How far to move etcd's revision on., type: int, required: true}
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict}
  events: {description: The C(cluster) and C(bump) of a second etcd for events., type: dict}
  spool: {description: The encrypted file with the step's part of the backup., type: path}
  secret: {description: Its key., type: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node]
"""

EXAMPLES = """
- name: Stop etcd and the control plane
  sprayguard.core.restore_step: {step: stop}
"""

RETURN = ""

import tarfile
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._backup.restore import Restore, Seat
from ansible_collections.sprayguard.core.plugins.module_utils._backup.spool import Spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import NODE

ARGUMENTS = {
    "step": {"type": "str", "required": True, "choices": ["prepare", "stop", "place", "start", "wait", "finish"]},
    "host": {"type": "str", "required": True},
    "entry": {"type": "dict", "required": True},
    "backup": {"type": "str", "required": True},
    "attempt": {"type": "str", "required": True},
    "cluster": {"type": "str", "required": True},
    "bump": {"type": "int", "required": True},
    "events": {"type": "dict"},
    "etcd": {"type": "dict"},
    "spool": {"type": "path"},
    "secret": {"type": "str", "required": True, "no_log": True},
    **NODE,
}


def restore_of(params: Mapping[str, Any]) -> Restore:
    entry, events = params["entry"], params["events"]
    seats = {MAIN: Seat(entry["etcd_name"], entry["etcd_peer_url"], params["cluster"], params["bump"])}
    if events and entry["is_etcd"]:
        seats[EVENTS] = Seat(entry["etcd_events_name"], entry["etcd_events_peer_url"], **events)
    layout = NodeLayout.of(
        {**params, **{name: entry[name] for name in ("is_control_plane", "is_etcd", "etcd_data_dir")}}
    )
    spool = Spool(params["spool"] or "", params["secret"])
    what = params["backup"], params["attempt"], entry["roots"], entry["skipped"]
    return Restore(layout, *what, seats, spool, params["timeout"])


def main() -> None:
    module = AnsibleModule(ARGUMENTS)
    params, restore = module.params, restore_of(module.params)
    try:
        with lock.step(params["lock"]):
            getattr(restore, params["step"])()
    except (NodeError, tarfile.TarError, OSError) as error:
        state = "Nothing was stopped." if params["step"] == "prepare" else "The old data is kept."
        module.fail_json(msg=f"{params['host']}: {str(error).rstrip('. ')}. {state} Mend that, and run this again.")
    for warning in restore.warnings:
        module.warn(warning)
    module.exit_json(changed=params["step"] != "wait")


if __name__ == "__main__":
    main()
