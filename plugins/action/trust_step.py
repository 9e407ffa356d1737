"""See modules/trust_step.py."""

from __future__ import annotations

import os
import time
from collections import Counter
from dataclasses import asdict
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLIENTS, START, Pair, Record
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import CONTROLLER
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import TITLES, Wishes, plugin_dirs
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.words import bundle_path
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

LINGER_SECONDS = 65  # client libraries read a token's file again each minute
ON_NODE = ("prepare", "move", "force", "tokens", "prove", "finish")


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step", "job", "level", "purpose"})

    def act(self) -> dict[str, Any]:
        step, level = self.args["step"], int(self.args.get("level", START))
        if step == "look":
            return self._look()
        if step in ON_NODE:
            return self._on_node(step, level)
        if step == "controller":
            return self._controller(level)
        if step == "linger":
            time.sleep(LINGER_SECONDS)
            return {}
        if step == "tell":
            self.tell(*self.plan["ending"])
            if self.plan["obstacle"]:
                raise RefusalError(self.plan["obstacle"])
            return {}
        return self._on_api(step, level)

    @property
    def _options(self) -> dict[str, Any]:
        job = self.plan["job"]
        return {**self.node_options, "job": job, "timeout": int(self.value(f"{job}_timeout"))}

    def _look(self) -> dict[str, Any]:
        wishes = Wishes.read(self.args["job"], lambda name: self.value(f"{name} | default(none)"))
        surveys = (
            self.variables["hostvars"][name].get("_rotate_ca_survey", {}) for name in self.cluster.control_planes
        )
        servers = {
            name: one["found"]["server"]
            for name, one in zip(self.cluster.control_planes, surveys, strict=True)
            if "found" in one
        }
        if self.name not in servers:
            return {}
        options = {"step": "look", "job": wishes.job, "authorities": wishes.chosen, "layout": asdict(self.layout)}
        return {**self.module("trust_api", {**options, "other_servers": [*servers.values()]}), "_ansible_no_log": True}

    def _on_node(self, step: str, level: int) -> dict[str, Any]:
        servers = self.plan["servers"]
        options = {"step": step, "level": level, "plugin_dirs": plugin_dirs(self.layout, self.host)}
        options["other_servers"] = [url for name, url in servers.items() if name != self.name and self.name in servers]
        if step == "prepare":
            options |= {**self.plan["kits"][self.name], "known": self.plan["known"]}
        result = self.module("trust_node", {**self._options, **options})
        for name, count in Counter(result.get("refused", ())).items():
            self.tell(f"{self.name}: old credentials under {TITLES[name]}: {count} tried, all refused.")
        return result

    def _on_api(self, step: str, level: int) -> dict[str, Any]:
        options: dict[str, Any] = {"step": step, "level": level}
        if purpose := self.args.get("purpose"):
            side = "new" if level >= CLIENTS else "old"
            options |= {
                "purpose": purpose,
                "choice": self.plan["choices"][purpose],
                "after": self.plan["marker"] + side,
            }
        result = self.module("trust_api", {**self._options, **options}, 24 * 3600 if purpose else 0)
        if result.get("restarted"):
            self.tell(f"Restarted {len(result['restarted'])} pods.")
        return result

    def _controller(self, level: int) -> dict[str, Any]:
        kit, folder = self.plan["kits"][CONTROLLER], self.cluster.artifacts_dir
        record, path = Record.of(kit["record"]), os.path.realpath(f"{folder}/admin.conf")
        try:
            files = {
                bundle_path(folder, name): pem.joined(one.trusted(level)) for name, one in record.authorities.items()
            }
            if text := read(path):
                files[path] = record.converter(level, [Pair(**pair) for pair in kit["pairs"]])(text)
            changed = [name for name, content in files.items() if read(name) != content]
            for name in changed:
                put(name, files[name], 0o644)
        except OSError as error:
            raise RefusalError(
                f"Cannot write {error.filename}: {error.strerror}. Correct that, and run this again."
            ) from None
        return {"changed": bool(changed)}
