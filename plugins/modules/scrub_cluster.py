#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: scrub_cluster
short_description: Revoke Kubespray's join tokens and delete kubeadm-certs
description:
  - Internal to the role C(sprayguard.core.scrub). Runs on a control plane.
  - Asks that host's own API server first, then the one in its C(admin.conf).
  - If neither answers, it keeps the evidence in C(sprayguard-scrub.json) for a later run, and returns RV(problem).
options:
  config_dir: {description: Kubespray's C(kube_config_dir)., type: path, required: true}
  bin_dir: {description: Where kubectl is., type: path, required: true}
  bind_address: {description: Where this host's API server listens., type: str, required: true}
  port: {description: Its port., type: int, required: true}
  timeout: {description: Seconds for each of the two servers., type: int, required: true}
  kept: {description: Ids of the operator's own tokens., type: list, elements: str, default: []}
  joined: {description: Ids found in join files., type: list, elements: str, default: []}
  minted: {description: Ids known to be Kubespray's., type: list, elements: str, default: []}
attributes:
  check_mode: {description: Reports what it would delete., support: full}
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Revoke one token
  sprayguard.core.scrub_cluster:
    config_dir: /etc/kubernetes
    bin_dir: /usr/local/bin
    bind_address: "::"
    port: 6443
    timeout: 20
    minted: [abcdef]
"""

RETURN = """
state: {description: "V(swept), V(unanswered), or V(absent) without an C(admin.conf).", type: str, returned: success}
revoke: {description: The proof for each revoked id., type: dict, returned: when swept}
unproven: {description: Ids of tokens that look like Kubespray's and stay., type: list, returned: when swept}
kept: {description: Ids of tokens that are someone else's., type: list, returned: when swept}
certs_deleted: {description: Whether C(kubeadm-certs) existed., type: bool, returned: when swept}
problem: {description: Why no API server could be used., type: str, returned: when unanswered}
"""

import os
import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError, find_kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import api, record


def run(params: dict[str, Any], dry_run: bool) -> dict[str, Any]:
    folder = params["config_dir"]
    kubeconfig = os.path.join(folder, "admin.conf")
    try:
        os.stat(kubeconfig)
    except FileNotFoundError:
        return {"state": "absent"}
    evidence = {name: params[name] for name in ("kept", "joined", "minted")}
    address = "127.0.0.1" if params["bind_address"] in ("::", "0.0.0.0") else params["bind_address"]
    own = f"https://[{address}]:{params['port']}" if ":" in address else f"https://{address}:{params['port']}"
    problems = []
    for server in (own, None):
        try:
            kubectl = Kubectl(find_kubectl(params["bin_dir"]), kubeconfig, timeout=params["timeout"], server=server)
            return {"state": "swept", **api.sweep(kubectl, dry_run=dry_run, **evidence)}
        except KubectlError as error:
            problems.append(str(error))
    old = record.load(folder)
    new = old.updated(int(time.time()), **evidence)
    if new != old and not dry_run:
        record.save(folder, new)
    return {"state": "unanswered", "problem": "; ".join(dict.fromkeys(problems)), "changed": new != old}


def main() -> None:
    ids = {"type": "list", "elements": "str", "default": []}
    module = AnsibleModule(
        {
            "config_dir": {"type": "path", "required": True},
            "bin_dir": {"type": "path", "required": True},
            "bind_address": {"type": "str", "required": True},
            "port": {"type": "int", "required": True},
            "timeout": {"type": "int", "required": True},
            "kept": ids,
            "joined": ids,
            "minted": ids,
        },
        supports_check_mode=True,
    )
    try:
        module.exit_json(**run(module.params, module.check_mode))
    except (OSError, record.RecordError) as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
