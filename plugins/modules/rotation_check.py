# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: rotation_check
short_description: Refuse a rotation that would leave an API server behind, or restart one that could not come back
description:
  - Internal to the role C(sprayguard.core.rotate_encryption_key). Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  kubectl: {description: The program., type: path, required: true}
  kubeconfig: {description: An administrator's kubeconfig., type: path, required: true}
  loaded: {description: By API server's URL the fingerprint of its file., type: dict, required: true}
  nodes: {description: The node names of the inventory's control planes., type: list, elements: str, required: true}
  timeout: {description: Seconds to wait for an API server., type: int, default: 60}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the API servers
  sprayguard.core.rotation_check:
    kubectl: /usr/local/bin/kubectl
    kubeconfig: /etc/kubernetes/admin.conf
    loaded: {"https://192.0.2.11:6443": "sha256:02ed67b49050"}
    nodes: [cp1]
"""

RETURN = ""

import functools
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import loaded_encryption
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl


def fault(params: Mapping[str, Any], server: str) -> str:
    def kubectl() -> Kubectl:
        return Kubectl(params["kubectl"], params["kubeconfig"], server=server, timeout=20, attempts=1)

    try:
        persist(lambda: kubectl().raw("/readyz"), params["timeout"])
        loaded = loaded_encryption(kubectl())
        nodes = kubectl().items("/api/v1/nodes", labelSelector="node-role.kubernetes.io/control-plane")
    except NodeError as error:
        return f"The API server at {server} is not ready: {error}. Mend it, and run this again."
    if loaded not in (None, params["loaded"][server]):
        return (
            f"The API server at {server} has loaded another encryption configuration than its file now holds. If a "
            "key is gone from that file, put it back. Then restart that API server, and run this again."
        )
    if missed := sorted({node["metadata"]["name"] for node in nodes} - {name.lower() for name in params["nodes"]}):
        return (
            f"The cluster has the control plane {', '.join(missed)}, which the inventory lacks, so it would not get "
            "the new key. Add it there. If it is switched off for good, run `kubectl delete node` for it."
        )
    return ""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "kubectl": {"type": "path", "required": True},
            "kubeconfig": {"type": "path", "required": True},
            "loaded": {"type": "dict", "required": True},
            "nodes": {"type": "list", "elements": "str", "required": True},
            "timeout": {"type": "int", "default": 60},
        },
        supports_check_mode=True,
    )
    for found in filter(None, map(functools.partial(fault, module.params), module.params["loaded"])):
        module.fail_json(msg=found)
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
