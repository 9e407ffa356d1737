"""See modules/plan_report.py."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, RUNTIME
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import playbook_command
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import APPLY
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.host import Found
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.objects import PROXY
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.plan import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.report import Differences
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import Settles
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

SILENT = "it did not answer, or its facts could not be gathered. Bring it back, or take it out with remove_node.yml"


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"settle"})

    def act(self) -> dict[str, Any]:
        in_run = set(self.variables["ansible_play_hosts_all"])
        answers = {
            name: self.variables["hostvars"][name].get("_plan_host") for name in self.cluster.hosts if name in in_run
        }
        hosts = {name: Found.of(one["found"]) if one else Found(fault=SILENT) for name, one in answers.items()}
        found = Differences(self.cluster, hosts)
        if self.args.get("settle"):
            return self._settle(found)
        if self.job.name == "apply" and (path := self.value("apply_plan")):
            found.require_same(_saved(path), path)
        steps = plan(found, self.serial)
        result = self.announce(steps)
        if self.job.name == "plan":
            write_report(path := f"{self.cluster.artifacts_dir}/plan.json", found.report(steps))
            self.tell(f"The plan is in {path}.")
        self._judge(found)
        return {"is_needed": False, **result}

    def _judge(self, found: Differences) -> None:
        if found.unknown:
            raise RefusalError(
                f"{some_names(list(found.unknown))} could not be compared; see above. Nothing was changed."
            )
        if self.job.name == "apply" and found.first:
            raise RefusalError(f"apply.yml cannot make all of these changes. Run {' and '.join(found.first)} first.")
        if self.job.name == "plan" and found.count and boolean(self.value("plan_fail_on_change")):
            raise RefusalError(f"The cluster differs from the inventory. Differences listed above: {found.count}.")

    def _settle(self, found: Differences) -> dict[str, Any]:
        """At a job's end. Kubespray applies the kubelet's and the runtime's settings itself, and has the last word."""
        self.warn(*(f"{name} could not be compared with the inventory: {why}" for name, why in found.unknown.items()))
        is_apply = self.job.name == "apply"
        # An upgrade writes kube-proxy's ConfigMap anew, also with the same settings.
        left = {
            name: Found(
                changes=[one for one in host.changes if one.by == APPLY and _counts(one.component, is_apply)],
                stale=[one for one in host.stale if _counts(one["component"], is_apply, PROXY)],
                variables=[],
            )
            for name, host in found.hosts.items()
        }
        if not (is_apply or self.job.settles is Settles.ALL) or not (rest := Differences(self.cluster, left)).count:
            return {}
        self.tell(*rest.lines())
        if is_apply:
            raise RefusalError(
                "These differences are left. Something else changes these files; find it, and run this again."
            )
        raise RefusalError(f"Kubespray does not apply these to a live cluster. Run: {playbook_command('apply')}")


def _counts(component: str, is_apply: bool, *excused: str) -> bool:
    return is_apply or component not in (KUBELET, RUNTIME, "kubeadm", *excused)


def _saved(path: str) -> Any:
    try:
        return json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise RefusalError(f"Cannot read apply_plan, {path}: {error.strerror}. Nothing was changed.") from None
    except ValueError:
        return None
