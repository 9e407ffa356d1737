"""See modules/resolve_profile.py."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils.profile import decision
from ansible_collections.sprayguard.core.plugins.plugin_utils.profile.choice import chosen_profile
from ansible_collections.sprayguard.core.plugins.plugin_utils.profile.hosts import read_host
from ansible_collections.sprayguard.core.plugins.plugin_utils.profile.live import (
    APPLYING_JOBS,
    DEPLOYING_JOBS,
    join_refusals,
    live_refusals,
    parse_flags,
    probe_script,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils.profile.model import GROUPS, Host, Profile
from ansible_collections.sprayguard.core.plugins.plugin_utils.verdict import RefusalError, printable


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"controls", "job", "answers"})
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        variables = task_vars or {}
        groups, in_run = variables["groups"], set(variables["ansible_play_hosts_all"])
        # Other roles read the control planes' variables under every --limit.
        names = [*groups.get("kube_control_plane", ())]
        names += [name for group in sorted(GROUPS["all"]) for name in groups.get(group, ()) if name in in_run]
        is_second_pass = "answers" in self._task.args
        hosts = [read_host(self._task, name) for name in dict.fromkeys(names)]
        try:
            if chosen_profile(hosts) == "none":
                return {"changed": False, "settings": {}, "probes": {}}
        except RefusalError as error:
            return {"failed": True, "msg": printable(str(error))}
        profile = Profile.parse(Path(self._task.args["controls"]).read_text(encoding="utf-8"))
        refusals = decision.decide(profile, hosts)
        planes = [host for host in hosts if host.is_in("control_plane")]
        if is_second_pass:
            answers = [answer for answer in self._task.args["answers"] if answer.get("rc") == 0]
            live = {answer["item"]["key"]: parse_flags(answer["stdout"]) for answer in answers}
            refusals += live_refusals(profile, planes, live)
            refusals += join_refusals([host for host in planes if host.name in in_run], live)
        else:
            _tell(profile, hosts)
        job = self._task.args["job"]
        if refusals and job in APPLYING_JOBS:
            return {"failed": True, "msg": printable(" ".join(refusals))}
        probed = planes if job in DEPLOYING_JOBS else []
        return {
            "changed": False,
            "settings": {host.name: host.settings for host in hosts},
            "probes": {host.name: probe_script(host.get("kube_manifest_dir"), profile) for host in probed},
            "_ansible_no_log": True,  # the settings include the operator's extra arguments
        }


def _tell(profile: Profile, hosts: list[Host]) -> None:
    lines = decision.override_lines(profile, hosts)
    for line in lines:
        Display().warning(printable(f"The inventory overrides {line}"), formatted=True)
    count = len({setting for host in hosts for setting in host.overrides})
    Display().display(f"hardening_profile: cis. The inventory overrides {count} of {len(profile.controls)} controls.")
