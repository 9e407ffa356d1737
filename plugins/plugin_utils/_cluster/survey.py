"""What a job has read on the hosts before it decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.node_files import probe_script, read_answer
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


@dataclass
class Questions:
    """What a job wants to know of one host."""

    settings: dict[str, Any]
    files: dict[str, str]
    folders: dict[str, str] = field(default_factory=dict)  # only whether each exists
    commands: dict[str, str] = field(default_factory=dict)


@dataclass
class Survey:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)  # the inventory's, for this host
    paths: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict, repr=False)  # and what commands printed
    folders: list[str] = field(default_factory=list)
    fault: str = ""

    @classmethod
    def taken(cls, name: str, asked: Questions, shell: Callable[[str], str]) -> Survey:
        """Raises ValueError if the answer is not whole."""
        paths = {**asked.files, **asked.folders}
        output = shell(probe_script(paths, asked.commands))
        files, folders = read_answer({**paths, **asked.commands}, output, asked.folders)
        texts = {key: content.decode("utf-8-sig", "replace") for key, content in files.items()}
        return cls(name, asked.settings, paths, texts, folders)

    def record(self, key: str, version: int, **fields: type) -> dict[str, Any]:
        """A job's own JSON file, or {} if there is none."""
        if key not in self.files:
            return {}
        where = f"{self.name}: {self.paths[key]}"
        try:
            record = records.parse(self.files[key], version, **fields)
        except records.DamagedError as error:
            raise RefusalError(f"{where} {records.damage(error)}. Copy it from another host.") from None
        if record["version"] > version:
            raise RefusalError(f"{where} is from a later Sprayguard. Finish with that release.")
        return record


def surveys(results: Iterable[Mapping[str, Any]]) -> list[Survey]:
    return [Survey(**result["survey"]) for result in results]


def require_answers(hosts: Iterable[Survey]) -> None:
    if faults := [f"{host.name} could not be read ({host.fault})." for host in hosts if host.fault]:
        raise RefusalError(
            f"{' '.join(faults)} Nothing was changed. Bring it back, or, if it is switched off for good, take it out "
            "of the inventory."
        )
