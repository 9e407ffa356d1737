# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: access_api
short_description: Read or change people's access through a control plane's own API server
description:
  - Internal to the role C(sprayguard.core.access).
  - In check mode, and with neither O(requests) nor O(record), it only reads.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  requests: {description: "Certificate requests to sign, each with C(pem) and C(seconds).", type: list, elements: dict}
  record: {description: The text of the record to store., type: str}
  revision: {description: That of the record that it replaces., type: str, default: ""}
  unbind: {description: Role bindings to delete., type: list, elements: dict, default: []}
  bind: {description: Role bindings to create., type: list, elements: dict, default: []}
  powerless:
    description: Identities that must have no rights afterwards, each with C(user), C(group) and C(namespaces).
    type: list
    elements: dict
    default: []
  timeout: {description: "Seconds for each request, and for the signatures.", type: int, default: 60}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Read who has access
  sprayguard.core.access_api:
"""

RETURN = """
found: {description: "The record, the bindings, the roles and the namespaces.", type: dict, returned: on reading}
certificates: {description: One for each request., type: list, elements: str, returned: with O(requests)}
revision: {description: That of the stored record., type: str, returned: with O(record)}
"""

import functools
import time
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._access.api import AccessApi, Binding
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT


def act(params: Mapping[str, Any], is_trial: bool) -> dict[str, Any]:
    layout, timeout = NodeLayout.of(params), params["timeout"]
    manifest = read(layout.manifest())
    if manifest is None:
        raise NodeError(f"{layout.manifest()} does not exist, so this is not a control plane yet")
    server = manifests.server(manifest)
    api = AccessApi(Kubectl.of_node(layout, server, timeout))
    if is_trial or not (params["requests"] or params["record"]):
        return {"found": {**api.observe(), "server": server, "ca": read(layout.ca), "now": time.time()}}
    if params["requests"]:
        return {"changed": True, "certificates": api.sign(params["requests"], timeout)}
    revision = api.store(params["record"], params["revision"])  # first, so that a killed run has ended access for good
    for binding in params["unbind"]:
        api.unbind(Binding(**binding))
    for binding in params["bind"]:
        api.bind(Binding(**binding))
    for identity in params["powerless"]:
        persist(functools.partial(api.require_no_rights, **identity), timeout)
    return {"changed": True, "revision": revision}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **LAYOUT,
            "requests": {"type": "list", "elements": "dict"},
            "record": {"type": "str"},
            "revision": {"type": "str", "default": ""},
            "unbind": {"type": "list", "elements": "dict", "default": []},
            "bind": {"type": "list", "elements": "dict", "default": []},
            "powerless": {"type": "list", "elements": "dict", "default": []},
            "timeout": {"type": "int", "default": 60},
        },
        supports_check_mode=True,
    )
    try:
        module.exit_json(**act(module.params, module.check_mode))
    except (NodeError, OSError) as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
