#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: scrub_node
short_description: Remove a node's join files and tighten its key files
description:
  - Internal to the role C(sprayguard.core.scrub).
  - Before a join file goes, the ids of its tokens are written to C(sprayguard-scrub.json) in O(config_dir).
options:
  config_dir: {description: Kubespray's C(kube_config_dir)., type: path, required: true}
  cert_dir: {description: Kubespray's C(kube_cert_dir)., type: path, required: true}
  kept: {description: Ids of the operator's own tokens., type: list, elements: str, default: []}
  stage:
    description: V(read) changes nothing, V(begin) only records the operator's tokens, V(scrub) does all.
    type: str
    choices: [read, begin, scrub]
    required: true
attributes:
  check_mode: {description: Reports what it would change., support: full}
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Scrub this node
  sprayguard.core.scrub_node: {config_dir: /etc/kubernetes, cert_dir: /etc/kubernetes/ssl, stage: scrub}
"""

RETURN = """
evidence: {description: "Token ids, as C(kept), C(joined) and C(minted).", type: dict, returned: success}
removed: {description: The join files., type: list, elements: str, returned: success}
tightened: {description: The files that others could read., type: list, elements: str, returned: success}
"""

import contextlib
import os
import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import files as scrub_files
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import record


def run(config_dir: str, cert_dir: str, kept: list[str], stage: str, dry_run: bool) -> dict[str, Any]:
    old = record.load(config_dir)
    files = scrub_files.join_files(config_dir) if stage != "begin" else []
    new = old.updated(
        int(time.time()),
        # Kubespray writes a token into this file only if the operator set it.
        kept=[*kept, *scrub_files.token_ids(os.path.join(config_dir, "kubeadm-config.yaml"))],
        joined=[token_id for path in files for token_id in scrub_files.token_ids(path)],
    )
    removed, loose = (files, scrub_files.loose_files(config_dir, cert_dir)) if stage == "scrub" else ([], [])
    must_save = stage != "read" and new != old
    if not dry_run:
        if must_save:
            record.save(config_dir, new)
        for path in removed:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
        for path in loose:
            scrub_files.tighten(path)
    evidence = {"kept": sorted(new.kept), "joined": sorted(new.joined), "minted": sorted(new.minted)}
    changed = bool(must_save or removed or loose)
    return {"changed": changed, "evidence": evidence, "removed": removed, "tightened": loose}


def main() -> None:
    module = AnsibleModule(
        {
            "config_dir": {"type": "path", "required": True},
            "cert_dir": {"type": "path", "required": True},
            "kept": {"type": "list", "elements": "str", "default": []},
            "stage": {"type": "str", "choices": ["read", "begin", "scrub"], "required": True},
        },
        supports_check_mode=True,
    )
    if not all(map(record.TOKEN_ID.match, module.params["kept"])):
        module.fail_json(msg="`kubeadm_token` is not a token. Make one with `kubeadm token generate`, or unset it.")
    try:
        module.exit_json(**run(**module.params, dry_run=module.check_mode))
    except PermissionError as error:
        module.fail_json(msg=f"{error}. Become root, with -b or `ansible_become`.")
    except (OSError, record.RecordError) as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
