# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: plan_survey
short_description: Compare a host with what Kubespray would make of the inventory
description:
  - Internal to the role C(sprayguard.core.plan). The action of this name renders the files, and judges the answer.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  files: {description: "Each C(path), with the C(component) that reads it.", type: list, elements: dict, default: []}
  is_node: {description: Whether the host has a kubelet., type: bool, default: true}
  config: {description: "kubeadm's configuration, of which to make the manifests.", type: str, default: ""}
  patches: {description: "kubeadm's patches, as C(path) and C(content).", type: list, elements: dict, default: []}
  servers: {description: The API servers to try in turn., type: list, elements: str, default: []}
  record: {description: "Instead of all that, store this as what the host was last given.", type: dict}
  settle: {description: For the action. Whether to store that record., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Compare each host with the inventory
  sprayguard.core.plan_survey:
"""

RETURN = """
found: {description: What differs., type: dict, returned: success}
"""

import json
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._change import objects
from ansible_collections.sprayguard.core.plugins.module_utils._change.survey import RECORD, VERSION, Survey
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT

ARGUMENTS = {
    **{name: {"type": "list", "elements": "dict", "default": []} for name in ("files", "patches")},
    "is_node": {"type": "bool", "default": True},
    "config": {"type": "str", "default": ""},  # no_log would blank a file that equals it, so the task has that
    "servers": {"type": "list", "elements": "str", "default": []},
    "record": {"type": "dict"},
    "settle": {"type": "bool", "default": False},
    **LAYOUT,
}


def look(survey: Survey, params: Mapping[str, Any]) -> dict[str, Any]:
    if not survey.has_joined(params["is_node"]):
        return {}
    found, layout = survey.take(params["files"]), survey.layout
    for server in params["servers"]:
        try:
            found["api"] = objects.look(Kubectl.of_node(layout, server, 60))
            break
        except NodeError as error:
            found["api"] = {"fault": str(error)}
    if params["config"]:
        config = survey.with_patches(params["config"], params["patches"])
        try:
            found["manifests"] = survey.manifests(config)
            if found.get("api", {}).get("proxy"):
                found["api"]["proxy_objects"] = manifests.proxy_objects(
                    layout.program("kubeadm"), config, survey.scratch
                )
        except NodeError as error:  # no fault, if the inventory is for a later kubeadm
            found["kubeadm_fault"] = str(error)
    return found


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    params, layout, found = module.params, NodeLayout.of(module.params), {}
    try:
        if params["record"] is None:
            found = look(Survey(layout, module.tmpdir), params)
        elif not module.check_mode:
            write_file(layout.record(RECORD), json.dumps({**params["record"], "version": VERSION}))
    except (NodeError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, found=found)


if __name__ == "__main__":
    main()
