"""See modules/upgrade_guard.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._upgrade import rules


class ActionModule(Action):
    _VALID_ARGS = frozenset({"nodes"})

    def act(self) -> dict[str, Any]:
        settings = self.settings
        drains = settings["drain_nodes | default(true) | bool and not drain_fallback_enabled | default(false) | bool"]
        free = float(self.value("upgrade_guard_free_gb"))
        target = rules.Target(str(settings["kube_version"]), str(settings["etcd_version"]), free, bool(drains))
        surveys = {name: self.variables["hostvars"][name].get("_upgrade_guard_read", {}) for name in self.cluster.hosts}
        hosts = {name: one["found"] for name, one in surveys.items() if "found" in one}
        kubelets = {name: node["version"] for name, node in self.args["nodes"].items() if node["version"]}
        rules.judge(target, hosts, kubelets, check_type_list(self.value("upgrade_guard_skip") or []))
        self.tell(f"Nothing that was checked stands in the way of Kubernetes {target.kubernetes}.")
        return {}
