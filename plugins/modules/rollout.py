# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: rollout
short_description: Change the configuration of a node's components, and put it back if they do not come up
description:
  - Writes the files that differ, restarts what reads them, and waits until that is ready.
  - Does nothing unless the other API servers are ready. Finishes a change that an earlier run left half done.
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  name:
    description: Names the record, on the node, of an unfinished change.
    type: str
    required: true
  files:
    description: The wanted files.
    type: list
    elements: dict
    required: true
    suboptions:
      path: {description: Where it belongs., type: path, required: true}
      content: {description: Its text. A file with none is left alone., type: str, required: true}
      mode: {description: "Its mode, if it is new.", type: str, default: "0600"}
      component:
        description: What to restart when it changes. For C(kubeadm), the control plane's manifests are made from it.
        type: str
        required: true
        choices:
          ["", kubelet, kube-apiserver, kube-controller-manager, kube-scheduler, kubeadm, etcd, etcd-events, containerd]
      watched: {description: Whether it is a static pod's manifest., type: bool, default: false}
  restart: {description: Components to restart in any case., type: list, elements: str, default: []}
  watch_pods: {description: Whether to wait until a new kubelet has probed its pods., type: bool, default: true}
  probes: {description: Whether a restarted pod counts only once its probes pass., type: bool, default: true}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Give the kubelet a new configuration
  sprayguard.core.rollout:
    name: kubelet
    files: [{path: /etc/kubernetes/kubelet-config.yaml, content: "{{ config }}", component: kubelet}]
    node: "{{ inventory_hostname }}"
    bin_dir: /usr/local/bin
    config_dir: /etc/kubernetes
    manifest_dir: /etc/kubernetes/manifests
"""

RETURN = """
changes:
  description: For each path that differs, the flags that it loses and gains.
  returned: success
  type: dict
restart:
  description: The components that are restarted.
  returned: success
  type: list
  elements: str
"""

import functools
from typing import Any, Mapping, Sequence

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import CONTROL_PLANE, KUBELET, RUNTIME, NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step

ETCD = ("etcd", "etcd-events")
FILE = {
    "path": {"type": "path", "required": True},
    "content": {"type": "str", "required": True, "no_log": True},
    "mode": {"type": "str", "default": "0600"},
    "component": {"type": "str", "required": True, "choices": ["", KUBELET, *CONTROL_PLANE, "kubeadm", *ETCD, RUNTIME]},
    "watched": {"type": "bool", "default": False},
}
ARGUMENTS = {
    "name": {"type": "str", "required": True},
    "files": {"type": "list", "elements": "dict", "required": True, "options": FILE},
    "restart": {"type": "list", "elements": "str", "default": []},
    **{name: {"type": "bool", "default": True} for name in ("probes", "watch_pods")},
    **ROLLING,
}


def wanted_files(given: Sequence[Mapping[str, Any]], layout: NodeLayout, scratch: str) -> list[File]:
    files = []
    for file in (File(**item) for item in given if item["content"]):
        if file.component != "kubeadm":
            files.append(file)
            continue
        files.append(File(file.path, file.content))
        for name, text in manifests.generate(layout.program("kubeadm"), file.content, scratch).items():
            manifests.require_same_image(layout.manifest(name), read(layout.manifest(name)), text)
            files.append(File(layout.manifest(name), text, name, watched=True))
    return files


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    params, step = module.params, Step.of(module.params)
    files = functools.partial(wanted_files, params["files"], step.layout, module.tmpdir)
    try:
        with step.rolling(params["name"], files, is_node=params["name"] != "etcd") as rollout:
            rollout.restart.update(params["restart"])
            rollout.may_cut_pods_off = params["watch_pods"]
            changes = {
                file.path: manifests.flag_changes(read(file.path) or "", file.content) if file.watched else []
                for file in rollout.changes
            }
            if rollout.needed and not module.check_mode:
                rollout.run(step.other_servers)
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.layout.node_name}: {error}")
    for warning in rollout.warnings:
        module.warn(warning)
    module.exit_json(changed=rollout.needed, changes=changes, restart=sorted(rollout.restart))


if __name__ == "__main__":
    main()
