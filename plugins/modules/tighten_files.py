# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: tighten_files
short_description: Set the owners of many files, and take permissions away, in one call
description:
  - Internal to the role C(sprayguard.core.hardening_nodes).
  - Skips a path that does not exist. Never adds a permission, and follows no link below a path.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  rules:
    description: What to change.
    type: list
    elements: dict
    required: true
    suboptions:
      paths: {description: Files or folders., type: list, elements: path, required: true}
      owner: {description: The user., type: str}
      group: {description: The group., type: str}
      at_most: {description: The widest mode allowed in octal., type: str}
      recurse: {description: Whether all below a folder is included., type: bool, default: false}
      only_files: {description: Whether folders are left as they are., type: bool, default: false}
attributes:
  check_mode: {description: Tells which paths it would change., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Keep the manifests to root
  sprayguard.core.tighten_files:
    rules:
      - {paths: [/etc/kubernetes/manifests/kube-apiserver.yaml], owner: root, group: root, at_most: "0600"}
"""

RETURN = r"""
paths: {description: The paths that were changed., type: list, elements: str, returned: success}
"""

import grp
import os
import pwd
import stat
from typing import Any, Iterator

from ansible.module_utils.basic import AnsibleModule


def covered(rule: dict[str, Any]) -> Iterator[str]:
    for path in filter(os.path.exists, map(os.path.realpath, rule["paths"])):
        yield path
        for folder, folders, files in os.walk(path) if rule["recurse"] else ():
            yield from (os.path.join(folder, name) for name in folders + files)


def tighten(path: str, rule: dict[str, Any], dry_run: bool) -> bool:
    found = os.lstat(path)
    if rule["only_files"] and stat.S_ISDIR(found.st_mode):
        return False
    user = pwd.getpwnam(rule["owner"]).pw_uid if rule["owner"] else found.st_uid
    group = grp.getgrnam(rule["group"]).gr_gid if rule["group"] else found.st_gid
    mode = stat.S_IMODE(found.st_mode)
    excess = mode & ~int(rule["at_most"], 8) if rule["at_most"] and not stat.S_ISLNK(found.st_mode) else 0
    foreign = (user, group) != (found.st_uid, found.st_gid)
    if foreign and not dry_run:
        os.lchown(path, user, group)
    if excess and not dry_run:
        os.chmod(path, mode & ~excess)
    return foreign or bool(excess)


def main() -> None:
    options = {
        "paths": {"type": "list", "elements": "path", "required": True},
        "owner": {"type": "str"},
        "group": {"type": "str"},
        "at_most": {"type": "str"},
        "recurse": {"type": "bool", "default": False},
        "only_files": {"type": "bool", "default": False},
    }
    module = AnsibleModule(
        argument_spec={"rules": {"type": "list", "elements": "dict", "required": True, "options": options}},
        supports_check_mode=True,
    )
    changed = []
    for rule in module.params["rules"]:
        for path in covered(rule):
            try:
                if tighten(path, rule, module.check_mode):
                    changed.append(path)
            except FileNotFoundError:  # as the address of a pod that has just ended
                continue
            except KeyError as error:
                module.warn(f"{path} keeps its owner: {error.args[0]}")
            except OSError as error:
                module.fail_json(msg=f"Cannot change {path}: {error.strerror}. This needs root: pass -b.")
    module.exit_json(changed=bool(changed), paths=sorted(set(changed)))


if __name__ == "__main__":
    main()
