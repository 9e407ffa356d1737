"""See modules/access_plan.py."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ansible.module_utils.common.validation import check_type_list
from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.plugin_utils._access import kubeconfigs, people
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.plan import Observed, listing, plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"surveys"})

    def act(self) -> dict[str, Any]:
        answer = self._answer()
        seen, found = Observed.of(answer["item"], answer["found"]), answer["found"]
        if self.value("access_users") in (None, ""):
            if not self._task.check_mode:
                raise RefusalError("access_users is not set. List the people in it. To end everyone's access, set [].")
            return self.announce(Plan(listing(seen), [], {"faults": []}))
        listed = people.read(self.value("access_users"), self.value("access_lifetime"))
        entrance = kubeconfigs.Entrance(self.cluster.name, self._server(seen.host, found["server"]), found["ca"])
        folder = f"{self.cluster.artifacts_dir}/access"
        reissue = [str(name).strip() for name in check_type_list(self.value("access_reissue") or [])]
        made = plan(listed, seen, kubeconfigs.held(folder, entrance), folder, reissue)
        made.details.update(entrance=vars(entrance), folder=folder, revision=found["revision"])
        return self.announce(made)

    def _answer(self) -> Mapping[str, Any]:
        surveys: list[Mapping[str, Any]] = self.args["surveys"]
        if not surveys:
            raise RefusalError("--limit leaves out every control plane, and access.yml needs one.")
        if "found" not in surveys[-1]:
            causes = " ".join(f"{survey['item']}: {survey['fault'].rstrip('.')}." for survey in surveys)
            raise RefusalError(f"No API server answered, so nobody's access was changed. {causes}")
        return surveys[-1]

    def _server(self, name: str, own: str) -> str:
        """The load balancer if there is one, and else that control plane."""
        if given := str(self.value("access_server") or ""):
            if not re.fullmatch(r"https://[\w.:\[\]-]+/?", given):
                raise RefusalError("access_server is no address. Write it as https://HOST:PORT.")
            return given
        host, url = HostView(self._task, name), urlsplit(own)
        balancer = host.get("loadbalancer_apiserver", None) or {}
        has_vip = all(boolean(host.get(f"kube_vip{part}_enabled", False)) for part in ("", "_controlplane"))
        choices = (
            balancer.get("address") or (balancer and host.get("apiserver_loadbalancer_domain_name", "")),
            has_vip and host.get("kube_vip_address", ""),
            host.get("access_ip", ""),
            url.hostname,
        )
        address = str(next(filter(None, choices)))
        return f"https://{f'[{address}]' if ':' in address else address}:{balancer.get('port') or url.port}"
