# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: renewal_survey
short_description: Read a host's certificates, without their keys
description:
  - Internal to the role C(sprayguard.core.renew_certificates). Changes nothing.
  - If a task gives no option, the action of the same name takes them from the host's variables.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  files: {description: For each kind of certificate its paths or patterns., type: dict, required: true}
  signers: {description: For each CA the path of its private key., type: dict, required: true}
  manifest: {description: The API server's manifest., type: path, required: true}
  journal: {description: The record of an unfinished restart., type: path, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Read the certificates
  sprayguard.core.renewal_survey:
    files: {ca: [/etc/kubernetes/ssl/ca.crt]}
    signers: {kubernetes: /etc/kubernetes/ssl/ca.key}
    manifest: /etc/kubernetes/manifests/kube-apiserver.yaml
    journal: /etc/kubernetes/sprayguard/rollout-certificates.json
"""

RETURN = """
found: {description: "Its C(files) by kind, and what it can sign and serves.", type: dict, returned: success}
"""

import os
import time

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import in_files


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "files": {"type": "dict", "required": True},
            "signers": {"type": "dict", "required": True},
            "manifest": {"type": "path", "required": True},
            "journal": {"type": "path", "required": True},
        },
        supports_check_mode=True,
    )
    params = module.params
    try:
        manifest = read(params["manifest"])
    except OSError as error:
        module.fail_json(msg=f"Cannot read {params['manifest']}: {error.strerror}. That needs root: pass -b.")
    found = {
        "files": {kind: in_files(patterns) for kind, patterns in params["files"].items()},
        "signs": [name for name, path in params["signers"].items() if os.path.exists(path)],
        "server": manifests.server(manifest) if manifest else "",
        "is_unfinished": os.path.exists(params["journal"]),
        "hostname": os.uname().nodename,
        "now": time.time(),
    }
    module.exit_json(changed=False, found=found)


if __name__ == "__main__":
    main()
