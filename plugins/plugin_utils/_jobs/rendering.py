"""The files that Kubespray would write on a node, from its own templates. The role `rendered` lists them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER, KUBELET
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source

ROLES = {
    "runtime": "container-engine/containerd",
    "etcd": "etcd",
    "kubelet": "kubernetes/node",
    "control_plane": "kubernetes/control-plane",
    "patches": "kubernetes/control-plane",
}


@dataclass
class Rendered:
    path: str
    content: str = field(repr=False)
    component: str
    mode: str
    is_staged: bool = False  # harden.yml puts it in place in two rounds

    def for_rollout(self) -> dict[str, str]:
        return {"path": self.path, "content": self.content, "component": self.component, "mode": self.mode}


class RenderingAction(StepAction):
    def scope(self, part: str, **more: Any) -> Scope:
        """The variables as the templates of that part's role see them."""
        paths = {"_rendered_kubelet_unit": self.layout.unit(KUBELET), "_rendered_root": self.layout.root}
        defaults = source.role_variables(self._loader, ROLES[part])
        return Scope(self._loader, {**defaults, **self.variables, **paths, **more})

    def rendered(self, part: str, view: Scope) -> Iterator[Rendered]:
        for entry in view.raw[f"_rendered_{part}_files"]:
            if not boolean(view.render(entry.get("when", True)), strict=False):
                continue
            if "each" not in entry:
                yield _file(part, entry, view)
            for index, item in enumerate(view[entry["each"]] if "each" in entry else ()):
                yield _file(part, entry, Scope(self._loader, {**view.raw, "item": item, "index": index}))


def _file(part: str, entry: Mapping[str, Any], view: Scope) -> Rendered:
    text = entry.get("content") or source.template_text(ROLES[part], view.render(entry["template"]))
    component, mode = entry.get("component", API_SERVER), entry.get("mode", "0640")
    return Rendered(view.render(entry["path"]), view.file(text), component, mode, entry.get("staged", False))
