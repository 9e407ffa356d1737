# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: renewal_sign
short_description: Sign certificates again for a new period, on a host that has their CA's key
description:
  - Internal to the role C(sprayguard.core.renew_certificates), which has checked that this CA issued them.
  - Writes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  certificates: {description: The old ones as PEM., type: list, elements: str, required: true}
  public_keys: {description: The new public key for any of those that is to get one., type: dict, default: {}}
  signer: {description: The CA's private key., type: path, required: true}
  ca:
    description: The CA's certificate. By default it is sought beside the key, as kubeadm and Kubespray name it.
    type: path
  days: {description: The new period., type: int, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Sign a kubelet's certificate again
  sprayguard.core.renewal_sign:
    certificates: ["{{ expired }}"]
    signer: /etc/kubernetes/ssl/ca.key
    days: 365
"""

RETURN = """
renewed: {description: The new PEM for each old one., type: dict, returned: success}
"""

import re

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._pki.signing import sign_again


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "certificates": {"type": "list", "elements": "str", "required": True},
            "public_keys": {"type": "dict", "default": {}, "no_log": False},
            "signer": {"type": "path", "required": True},
            "ca": {"type": "path"},
            "days": {"type": "int", "required": True},
        }
    )
    params = module.params
    ca = params["ca"] or re.sub(r"-key\.pem$", ".pem", re.sub(r"\.key$", ".crt", params["signer"]))
    try:
        renewed = {
            pem: sign_again(pem, ca, params["signer"], params["days"], params["public_keys"].get(pem, ""))
            for pem in params["certificates"]
        }
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{error}. Nothing was changed.")
    module.exit_json(changed=False, renewed=renewed)


if __name__ == "__main__":
    main()
