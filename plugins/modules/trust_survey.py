# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: trust_survey
short_description: Read what a host trusts, the certificates under that, and how far a rotation has got there
description:
  - Internal to the role C(sprayguard.core.rotate_ca). Changes nothing. It returns signing keys, so set C(no_log).
  - The action of the same name takes only O(job), and the rest from the host's variables.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  job: {description: The name of the job's record., type: str, required: true}
  authorities: {description: Those that the job can replace., type: list, elements: str, default: []}
  plugin_dirs: {description: Where a network plugin keeps copies., type: list, elements: path, default: []}
  lock: {description: This run's file in the operator lock., type: str, default: ""}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Read the CAs and the certificates
  sprayguard.core.trust_survey: {job: rotate_ca}
  no_log: true
"""

RETURN = """
found: {description: What the plan needs., type: dict, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places
from ansible_collections.sprayguard.core.plugins.module_utils._trust.survey import survey


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "job": {"type": "str", "required": True},
            "authorities": {"type": "list", "elements": "str", "default": []},
            "plugin_dirs": {"type": "list", "elements": "path", "default": []},
            "lock": {"type": "str", "default": ""},
            **LAYOUT,
        },
        supports_check_mode=True,
    )
    params, layout = module.params, NodeLayout.of(module.params)
    try:
        with lock.step(params["lock"]):
            found = survey(Kit(layout, params["job"]), Places(layout, params["plugin_dirs"]), params["authorities"])
    except PermissionError as error:
        module.fail_json(msg=f"cannot read {error.filename}. That needs root: pass -b")
    except (NodeError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, found=found)


if __name__ == "__main__":
    main()
