"""The flags that an inventory asks for, from Kubespray's own template and defaults."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.template import Templar
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import parse_flags
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import role_variables, template_text

ANY_VALUE = "(any)"
ROLE, TEMPLATE = "kubernetes/control-plane", "kubeadm-config.v1beta4.yaml.j2"
SECTIONS = {
    "kube-apiserver": "apiServer",
    "kube-controller-manager": "controllerManager",
    "kube-scheduler": "scheduler",
}
# These need the facts of every host, dead ones too.
_STAND_INS = {"apiserver_sans": [], "ssl_ca_dirs": [], "etcd_events_access_addresses_semicolon": ANY_VALUE}


def inventory_flags(loader: Any, variables: Mapping[str, Any]) -> dict[str, Any]:
    """`args` and `patched`, by component. Renders only the components' part of the template, which has no secret."""
    defaults = role_variables(loader, ROLE)
    __, start, rest = template_text(ROLE, TEMPLATE).partition("\napiServer:\n")
    templar = Templar(loader, {**defaults, **variables, **_STAND_INS})
    text = templar.template(start + rest.partition("\n---\n")[0], convert_data=False, escape_backslashes=False)
    patches = templar.template("{{ kubeadm_patches }}")
    try:
        config = yaml.load(str(text).encode(), yaml.BaseLoader)
    except yaml.YAMLError:
        raise AnsibleError("Kubespray's kubeadm config is not valid YAML with these variables") from None
    found: dict[str, Any] = {"args": {}, "patched": {}}
    for component, section in SECTIONS.items():
        pairs = [(entry["name"], entry["value"]) for entry in config[section]["extraArgs"]]
        arguments = [f"--{name}={ANY_VALUE if ANY_VALUE in value else value}" for name, value in pairs]
        found["args"][component] = parse_flags(arguments)
        own = [patch["patch"] for patch in patches if patch["target"] == component]
        found["patched"][component] = parse_flags(list(_flags_within(own)))
    return found


def _flags_within(patch: Any) -> Iterator[str]:
    if isinstance(patch, str):
        if patch.startswith("--"):
            yield patch
    elif isinstance(patch, Mapping | list):
        for part in patch.values() if isinstance(patch, Mapping) else patch:
            yield from _flags_within(part)
