# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: recovery_survey
short_description: Ask a host's etcd and API server how they and the others are
description:
  - Internal to the role C(sprayguard.core.replace_control_plane). The action of the same name gives the layout.
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Read the host
  sprayguard.core.recovery_survey:
"""

RETURN = """
seen: {description: What answered., type: dict, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._recovery.look import look
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT


def main() -> None:
    module = AnsibleModule(LAYOUT, supports_check_mode=True)
    module.exit_json(seen=look(NodeLayout.of(module.params)))


if __name__ == "__main__":
    main()
