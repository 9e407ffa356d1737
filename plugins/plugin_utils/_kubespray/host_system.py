"""What Kubespray's bootstrap would find out about a host, for the steps that come before it or run without it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source

FLATCAR_PYTHON = "/opt/bin/python"
FLEX_VOLUMES = "/var/lib/kubelet/volumeplugins"  # where /usr cannot be written
PATHS = (
    *("bin_dir", "local_release_dir", "kube_config_dir", "kube_cert_dir", "kube_manifest_dir", "kube_script_dir"),
    *("etcd_config_dir", "etcd_cert_dir", "etcd_data_dir", "kube_override_hostname"),
)
_FACT = re.compile(r"\{[{%].*\bansible_(?!host\b|user\b)\w+", re.DOTALL)


def commands(root: str, interpreter: str, bin_dir: str = "/usr/local/bin") -> dict[str, str]:
    """For the shell, as the host may have no Python. The arguments must be quoted."""
    return {
        "release": f"cat {root}/etc/os-release",
        "usr": f"findmnt --noheadings --output OPTIONS --target {root}/usr",
        "cgroup": f"cd {root}/sys/fs/cgroup && if [ -e cgroup.controllers ]; then echo v2; else echo v1; fi",
        "etcd": f"{root}{bin_dir}/etcd --version || {root}/opt/bin/etcd --version",
        "python": f"for name in {interpreter} python3 python /usr/libexec/platform-python {root}{FLATCAR_PYTHON}; "
        'do command -v "$name"; done',
    }


@dataclass(frozen=True)
class System:
    id: str
    variant: str
    is_read_only: bool
    has_python: bool
    cgroup: str = ""
    etcd: str = ""  # the version that is installed

    @classmethod
    def parse(cls, answers: Mapping[str, str]) -> System:
        release = dict(re.findall(r"""^(\w+)=["']?([\w.-]*)""", answers["release"], re.MULTILINE))
        options = answers["usr"].split()[-1:] or [""]  # of the uppermost mount
        is_read_only = "ro" in options[0].split(",")
        etcd = re.findall(r"etcd Version: (\d+\.\d+\.\d+)", answers.get("etcd", "")) or [""]
        name, has_python = (release.get("ID", ""), release.get("VARIANT_ID", "")), bool(answers["python"].strip())
        return cls(*name, is_read_only, has_python, answers.get("cgroup", "").strip(), etcd[0])

    def variables(self, loader: Any, interpreters: Sequence[str]) -> dict[str, Any]:
        """What Kubespray sets on this system. `interpreters` is the inventory's list of Pythons to try."""
        found = source.system_variables(loader, [f"{self.id}-{self.variant}", self.id])
        if self.id == "flatcar":
            found["ansible_interpreter_python_fallback"] = list(dict.fromkeys([*interpreters, FLATCAR_PYTHON]))
        if self.is_read_only:
            found["kubelet_flexvolumes_plugins_dir"] = FLEX_VOLUMES
        return found


def paths_need_facts(variables: Mapping[str, Any]) -> bool:
    """Whether a path mentions a fact, also through other variables. `variables` are not yet rendered."""
    seen, waiting = set(), list(PATHS)
    while waiting:
        name = waiting.pop()
        text = variables.get(name)
        if name in seen or not isinstance(text, str) or "{" not in text:
            continue
        if _FACT.search(text):
            return True
        seen.add(name)
        waiting += re.findall(r"\w+", text)
    return False
