"""See modules/restore_plan.py."""

from __future__ import annotations

import time
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import STAMP
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import (
    age,
    archive,
    choice,
    migration,
    rebuild,
    restore_rules,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import require_answers, surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"surveys"})

    def act(self) -> dict[str, Any]:
        path, key = choice.named_files(self)
        everyone = surveys(self.args.get("surveys", ()))
        hosts = [host for host in everyone if host.name in self.cluster.core]
        require_answers(hosts)
        try:
            keys = age.identities(key, self._loader)
            manifest = migration.complete(path, keys, archive.check(path, keys))
            rule, workers = None, [host for host in everyone if host not in hosts]
            if is_rebuild := rebuild.is_wanted(manifest, hosts):
                rule = rebuild.refusals(manifest, hosts, {member.name for member, __ in archive.entries(path, keys)})
            if refusals := restore_rules.refusals(manifest, hosts, workers, rule):
                raise RefusalError(*refusals)
            stamp = time.strftime(STAMP, time.gmtime())
            plan = (rebuild.plan if is_rebuild else restore_rules.plan)(
                self.cluster, manifest, hosts, time.time(), stamp
            )
            plan.warnings += restore_rules.replaced_since(manifest, everyone)
            plan.details["has_rotated"] = any("lineage" in host.files for host in everyone)
        except RefusalError as error:
            raise RefusalError(f"{error} Nothing was changed.") from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RefusalError(
                f"The manifest in {path} is damaged ({error!r:.80}). Use another backup. Nothing was changed."
            ) from None
        result = self.announce(plan)
        confirmation = f"-e restore_confirm={manifest['id']}"
        if self._task.check_mode:
            self.tell(f"To do this, run it again without --check, and with {confirmation}")
        elif str(self.value("restore_confirm")).strip().upper() != manifest["id"]:
            raise RefusalError(
                f"This undoes every change since the backup. Nothing was changed. To go on, add {confirmation}"
            )
        return {**result, "path": str(path), "identity": str(key)}
