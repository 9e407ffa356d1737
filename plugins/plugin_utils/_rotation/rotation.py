"""A rotation of the encryption key: its stages, and which one the control planes have reached.

Stored data bears its key's name, and Kubespray keeps only a key named `key`. So the data moves twice: to the new key
under the name `next`, and to the same key under the name `key`. Any two neighbouring stages read what either writes.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import FLAG, KEY_LENGTHS, key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSION = 1


@dataclass(frozen=True)
class Stage:
    title: str
    keys: tuple[tuple[str, str], ...]  # each key's name, and whether it is the old or the new one; the first writes
    retires: str = ""  # the name under which nothing may be stored when this stage begins


STAGES = (
    Stage("", (("key", "old"),)),
    Stage("read the new key", (("key", "old"), ("next", "new"))),
    Stage("write with the new key", (("next", "new"), ("key", "old"))),
    Stage("drop the old key", (("next", "new"), ("key", "new")), retires="key"),
    Stage("write under the final name", (("key", "new"), ("next", "new"))),
    Stage("drop the interim name", (("key", "new"),), retires="next"),
)


@dataclass
class Config:
    algorithm: str
    resources: list[str]
    keys: list[tuple[str, str]] = field(repr=False)

    @property
    def fingerprints(self) -> list[tuple[str, str]]:
        return [(name, _name(key)) for name, key in self.keys]

    def text(self) -> str:
        keys = [{"name": name, "secret": base64.b64encode(key_bytes(key)).decode()} for name, key in self.keys]
        entry = {"resources": self.resources, "providers": [{self.algorithm: {"keys": keys}}, {"identity": {}}]}
        config = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": [entry]}
        return yaml.safe_dump(json.loads(json.dumps(config)), sort_keys=False)  # plain strings


def _name(key: str) -> str:
    return fingerprint(key_bytes(key))


def parse(host: Survey) -> Config:
    path = host.paths["encryption"]
    if "encryption" not in host.files or not manifests.flag(host.files.get("manifest", ""), FLAG):
        raise RefusalError(
            f"{host.name} has no API server that encrypts with {path}, so there is no key to rotate. Turn encryption "
            "on with harden.yml, or take a host that has not joined out of the inventory."
        )
    try:
        (entry,) = yaml.safe_load(str(host.files["encryption"]).encode())["resources"]
        first, *others = entry["providers"]
        ((algorithm, body),) = first.items()
        secrets = [(str(key["name"]), base64.b64decode(key["secret"])) for key in body["keys"]]
        if algorithm in KEY_LENGTHS and others in ([], [{"identity": {}}]):
            keys = [(name, secret.decode(errors="surrogateescape")) for name, secret in secrets]
            return Config(algorithm, list(map(str, entry["resources"])), keys)
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        pass
    raise RefusalError(f"{host.name}: {path} is not in the form that Kubespray writes. Put back a copy that is.")


def loaded_name(host: Survey) -> str:
    """What an API server that has loaded this host's file calls it."""
    return fingerprint(host.files["digest"][:64])


@dataclass
class Rotation:
    config: Config
    old: str  # fingerprint
    new: str
    keys: dict[str, str] = field(repr=False)  # "new", and "old" while a host has it
    reached: int = 0  # the furthest stage that any host has begun

    def remaining(self) -> range:
        """The stage that was reached is gone through again: a host that has finished it is left alone."""
        return range(max(self.reached, 1), len(STAGES))

    def config_at(self, stage: int) -> Config:
        keys = [(name, self.keys[which]) for name, which in STAGES[stage].keys]
        return Config(self.config.algorithm, self.config.resources, keys)

    def record_at(self, stage: int) -> str:
        return json.dumps({"version": VERSION, "old": self.old, "new": self.new, "stage": stage})


def resolve(hosts: Sequence[Survey], make_key: Callable[[], str]) -> Rotation:
    configs = {host.name: parse(host) for host in hosts}
    first = configs[hosts[0].name]
    for name, config in configs.items():
        if (config.algorithm, set(config.resources)) != (first.algorithm, set(first.resources)):
            raise RefusalError(f"{name} and {hosts[0].name} encrypt different things, or differently. Run harden.yml.")
    held = {_name(key): key for config in configs.values() for __, key in config.keys}
    records = {host.name: host.record("record", VERSION, old=str, new=str, stage=int) for host in hosts}
    # A run that was killed between its first record and its first key has left nothing to go on from.
    record: dict[str, Any] = next((record for record in records.values() if record.get("new") in held), {})
    if not record:
        key = make_key()
        record, held = {"old": _name(first.keys[0][1]), "new": _name(key)}, {**held, _name(key): key}
    stages = {host.name: _stage(host, configs[host.name], record, records[host.name]) for host in hosts}
    if max(stages.values()) - min(stages.values()) > 1:
        raise RefusalError(
            f"The control planes are too far apart: {', '.join(f'{name} at stage {n}' for name, n in stages.items())}. "
            f"One has been away or changed by hand. Copy {hosts[0].paths['encryption']} and {hosts[0].paths['record']} "
            "to it from one that is furthest, restart its API server, and run this again."
        )
    keys = {which: held[record[which]] for which in ("old", "new") if record[which] in held}
    return Rotation(first, record["old"], record["new"], keys, max(stages.values()))


def _stage(host: Survey, config: Config, rotation: dict[str, Any], own: dict[str, Any]) -> int:
    for number, stage in enumerate(STAGES):
        # The record is written just before the file. Stock Kubespray can make a file look like the last stage.
        is_noted = own.get("stage", number) - number in (0, 1)
        if is_noted and config.fingerprints == [(name, rotation[which]) for name, which in stage.keys]:
            return number
    held = ", ".join(f"{key} as `{name}`" for name, key in config.fingerprints)
    raise RefusalError(
        f"{host.name}: {host.paths['encryption']} holds {held}, which is neither Kubespray's one key nor a stage of "
        "this rotation. Stock Kubespray or a hand may have rewritten it. Restart no API server. "
        "Copy the file from a control plane that still has both keys, or run restore.yml with the rotation's snapshot."
    )
