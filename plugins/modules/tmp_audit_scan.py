# GNU General Public License v3.0+ (see LICENSE)
"""Search one host for stray credentials."""

from __future__ import annotations

DOCUMENTATION = """
module: tmp_audit_scan
short_description: Search one host for stray credentials
description:
  - A part of the role tmp_audit, which is the public interface. Returns fingerprints and certificates, never a secret.
  - The action of the same name takes only O(remove) and O(controller). It fills in the other options from the
    variables of the scanned host, also if that is a delegate, and returns a failure as data for the report.
author: The Sprayguard maintainers (!UNKNOWN)
attributes:
  check_mode: {description: Says what it would remove., support: full}
options:
  host: {description: The name that findings carry., type: str, required: true}
  paths: {description: Folders to search., type: list, elements: str, required: true}
  remove: {description: Remove disposable copies., type: bool, default: false}
  controller: {description: For the action only. Whether this host is the controller., type: bool, default: false}
  allow: {description: As the role's tmp_audit_allow., type: list, elements: raw, default: []}
  max_size: {description: Bytes to read from one file., type: int, default: 8388608}
  max_depth: {description: Levels of folders to enter., type: int, default: 32}
  originals: {description: Files and folders that hold lasting copies., type: list, elements: str, default: []}
  known: {description: Fingerprints of lasting copies on other hosts., type: list, elements: str, default: []}
  download_dirs: {description: Folders whose binary files are passed over., type: list, elements: str, default: []}
  config_dir: {description: Kubespray's kube_config_dir. Unset outside the cluster., type: path}
  cert_dir: {description: Kubespray's kube_cert_dir., type: path}
  key_dirs: {description: Other folders with the cluster's keys., type: list, elements: path, default: []}
  bin_dir: {description: Where kubectl is., type: path}
  ask_api: {description: Ask the API server for the live join tokens., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Search this host
  sprayguard.core.tmp_audit_scan:
  register: result
"""

RETURN = """
scan:
  description: Findings, what was skipped, and fingerprints of the cluster's own keys. For tmp_audit_report.
  returned: always
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._audit.scan import Scan

OPTIONS = {
    "host": {"type": "str", "required": True},
    "paths": {"type": "list", "elements": "str", "required": True},
    "remove": {"type": "bool", "default": False},
    "controller": {"type": "bool", "default": False},
    "allow": {"type": "list", "elements": "raw", "default": []},
    "max_size": {"type": "int", "default": 8388608},
    "max_depth": {"type": "int", "default": 32},
    "originals": {"type": "list", "elements": "str", "default": []},
    "known": {"type": "list", "elements": "str", "default": []},
    "download_dirs": {"type": "list", "elements": "str", "default": []},
    "config_dir": {"type": "path"},
    "cert_dir": {"type": "path"},
    "key_dirs": {"type": "list", "elements": "path", "default": [], "no_log": False},
    "bin_dir": {"type": "path"},
    "ask_api": {"type": "bool", "default": False},
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    try:
        scan = Scan(module.params, module.check_mode)
    except ValueError as error:
        module.fail_json(msg=str(error))
    result = scan.run()
    changed = any(finding["action"] in ("removed", "would_remove") for finding in result["findings"])
    module.exit_json(changed=changed, scan=result)


if __name__ == "__main__":
    main()
