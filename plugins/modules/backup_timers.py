# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: backup_timers
short_description: Install or remove the timers with which the nodes back the cluster up
description:
  - Internal to the role C(sprayguard.core.backup).
  - The action of the same name takes only C(step), and fills in these options from the host's variables.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  settings: {description: What the timers need to know. Without it they are removed., type: dict}
  secrets: {description: The environment of rclone as JSON., type: str}
  releases: {description: The checksum and the downloaded file of each program., type: dict, default: {}}
  look_only: {description: Whether only to tell which programs are lacking., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Install the timers
  sprayguard.core.backup_timers: {step: install}
"""

RETURN = """
lacking: {description: The programs to download., type: list, elements: str, returned: if look_only}
notes: {description: Warnings., type: list, elements: str, returned: after an install}
"""

import json
import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._backup import releases
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import units, upkeep
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host import timers
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT


def install(module: AnsibleModule) -> dict[str, Any]:
    params, notes = module.params, []
    settings = Settings.of({**params["settings"], "environment": json.loads(params["secrets"])})
    wanted = params["releases"]
    lacking = [name for name in wanted if not releases.is_installed(name, wanted[name][0], settings.bin_dir)]
    if params["look_only"]:
        return {"changed": False, "lacking": lacking}
    files = units.files(settings)
    for name in () if module.check_mode else lacking:
        checksum, path = wanted[name]
        releases.install(name, checksum, path, settings.bin_dir)
    changed = timers.install(module, files, units.TIMERS) or bool(lacking)
    if changed and not module.check_mode:
        os.makedirs(settings.folder, mode=0o700, exist_ok=True)
        upkeep.report(settings, {})
        units.restart()
        try:
            if settings.remote:
                settings.remote.sizes()
        except NodeError as error:
            notes.append(f"backup_remote cannot be reached, so backups wait on this host: {error}")
    return {"changed": changed, "notes": notes}


def remove(module: AnsibleModule) -> dict[str, Any]:
    layout = NodeLayout.of(module.params)
    changed = units.is_installed(layout)
    if changed and not module.check_mode:
        units.remove(layout)
    return {"changed": changed}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "settings": {"type": "dict"},
            "secrets": {"type": "str", "no_log": True},
            "releases": {"type": "dict", "default": {}},
            "look_only": {"type": "bool", "default": False},
            **LAYOUT,
        },
        supports_check_mode=True,
    )
    try:
        module.exit_json(**(install if module.params["settings"] else remove)(module))
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"The backup timers cannot be set up: {error}")


if __name__ == "__main__":
    main()
