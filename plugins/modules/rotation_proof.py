# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: rotation_proof
short_description: Read every value in etcd, and fail if one is encrypted with a key of a given name
description:
  - Internal to the role C(sprayguard.core.rotate_encryption_key). Changes nothing, and returns no value from etcd.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict, required: true}
  may_be_empty: {description: Whether this etcd may hold nothing at all., type: bool, default: false}
  retired: {description: The key's name., type: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Prove that the old key can go
  sprayguard.core.rotation_proof:
    etcd: {bin_dir: /usr/local/bin, endpoint: "https://127.0.0.1:2379", tls: "{{ tls }}"}
    retired: key
"""

RETURN = """
stored: {description: The number of values under each key's name., type: dict, returned: success}
"""

from collections import Counter

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import ENVELOPE, Etcdctl, EtcdError

NAMED = 5


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "etcd": {"type": "dict", "required": True},
            "retired": {"type": "str", "required": True},
            "may_be_empty": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    stored: Counter[str] = Counter()
    left: list[str] = []
    retired, total = module.params["retired"], 0
    try:
        for key, value in Etcdctl(**module.params["etcd"], timeout=60).stored("/"):
            total += 1
            if envelope := ENVELOPE.match(value):
                name = envelope.group(2).decode(errors="replace")
                stored[name] += 1
                left += [key] if name == retired else []
    except EtcdError as error:
        module.fail_json(msg=f"etcd cannot be read: {error}. Both keys stay. Mend it, and run this again.")
    if not total and not module.params["may_be_empty"]:
        module.fail_json(msg="This etcd is empty, so it is not the cluster's. Both keys stay. Check the group etcd.")
    if left:
        module.fail_json(
            msg=f"{len(left)} values are still encrypted with `{retired}`, among them {', '.join(left[:NAMED])}. Both "
            "keys stay. Update those objects, or delete them if the API no longer serves them, and run this again."
        )
    module.exit_json(changed=False, stored=dict(stored))


if __name__ == "__main__":
    main()
