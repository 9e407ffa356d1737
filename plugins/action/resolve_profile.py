"""See modules/resolve_profile.py."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs import registry
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import decision
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.choice import chosen_profile
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.hosts import read_host
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.live import (
    join_refusals,
    live_refusals,
    parse_flags,
    probe_script,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import GROUPS, Host, Profile
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    _VALID_ARGS = frozenset({"controls", "job", "answers"})

    def act(self) -> dict[str, Any]:
        groups, in_run = self.variables["groups"], set(self.variables["ansible_play_hosts_all"])
        # Other roles read the control planes' variables under every --limit.
        names = [*groups.get("kube_control_plane", ())]
        names += [name for group in sorted(GROUPS["all"]) for name in groups.get(group, ()) if name in in_run]
        is_second_pass = "answers" in self.args
        hosts = [read_host(self._task, name) for name in dict.fromkeys(names)]
        if (name := chosen_profile(hosts)) == "none":
            return {"settings": {}, "probes": {}}
        profile = Profile.parse(Path(self.args["controls"]).read_text(encoding="utf-8"), name)
        refusals = decision.decide(profile, hosts)
        planes = [host for host in hosts if host.is_in("control_plane")]
        job = registry.job_named(self.args["job"])
        if is_second_pass:
            live = {host.name: parse_flags(host.files["flags"]) for host in surveys(self.args["answers"]) if host.files}
            refusals += live_refusals(profile, planes, live)
            if job.reorders:
                planes.sort(key=lambda host: not live.get(host.name))
            refusals += join_refusals([host for host in planes if host.name in in_run], live)
        else:
            self._report(profile, hosts)
        if refusals and job.applies_settings:
            raise RefusalError(*refusals)
        if job.applies_settings and not is_second_pass:
            self.warn(*decision.notices(profile, hosts))
        probed = planes if job.profile is registry.Profile.DEPLOY else []
        return {
            "name": name,
            "overrides": decision.override_lines(profile, hosts),
            "settings": {host.name: host.settings for host in hosts},
            "probes": {host.name: probe_script(host.get("kube_manifest_dir"), profile) for host in probed},
            "_ansible_no_log": True,  # the settings include the operator's extra arguments
        }

    def _report(self, profile: Profile, hosts: list[Host]) -> None:
        self.warn(*(f"The inventory overrides {line}" for line in decision.override_lines(profile, hosts)))
        count = len({setting for host in hosts for setting in host.overrides})
        self.tell(
            f"hardening_profile: {profile.name}. The inventory overrides {count} of {len(profile.controls)} controls."
        )
