"""See modules/access_step.py."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.plugin_utils._access import grants, kubeconfigs
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.plan import when
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import LONGEST_STEP
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step", "revision"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        given = [grants.Grant(**grant) for grant in self.plan["grants"]]
        try:
            return self._bind(given) if self.args["step"] == "bind" else self._issue(given)
        except RefusalError as error:
            raise RefusalError(f"{self.name}: {str(error).rstrip('.')}. Then run this again.") from None
        except OSError as error:
            folder = self.plan["folder"]
            raise RefusalError(
                f"Cannot write in {folder}: {error.strerror}. Correct that, and run this again."
            ) from None

    def _api(self, **options: Any) -> dict[str, Any]:
        options.update(layout=asdict(self.layout), timeout=self.value("access_timeout"))
        return self.module("access_api", options, LONGEST_STEP)

    def _bind(self, given: list[grants.Grant]) -> dict[str, Any]:
        changes = {name: self.plan[name] for name in ("unbind", "bind", "powerless")}
        result = self._api(record=grants.text(given), revision=self.args["revision"], **changes)
        for identity in changes["powerless"]:
            self.tell(f"The API server grants the former files of {identity['user']} no rights any more.")
        for name in self.plan["stale"]:
            kubeconfigs.path_of(self.plan["folder"], name).unlink(missing_ok=True)
        return result

    def _issue(self, given: list[grants.Grant]) -> dict[str, Any]:
        """The record learns of a certificate before any file holds it."""
        due, entrance = self.plan["due"], kubeconfigs.Entrance(**self.plan["entrance"])
        keys, pems = zip(*(kubeconfigs.new_request(person["name"], person["group"]) for person in due), strict=True)
        requests = [{"pem": pem, "seconds": person["seconds"]} for person, pem in zip(due, pems, strict=True)]
        signed = self._api(requests=requests)["certificates"]
        ends = {person["group"]: kubeconfigs.end_of(pem) for person, pem in zip(due, signed, strict=True)}
        given = [replace(grant, until=max(grant.until, ends.get(grant.group, 0))) for grant in given]
        result = self._api(record=grants.text(given), revision=self.args["revision"])
        for person, key, certificate in zip(due, keys, signed, strict=True):
            name, namespace = person["name"], next(iter(person["namespaces"]), "default")
            path = kubeconfigs.path_of(self.plan["folder"], name)
            write_file(path, kubeconfigs.text(entrance, name, namespace, key, certificate))
            self.tell(f"Wrote {path}, valid until {when(ends[person['group']])}.")
        return result
