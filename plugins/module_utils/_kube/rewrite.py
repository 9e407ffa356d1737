"""Has the API server store objects again, so that they get its current encryption."""

from __future__ import annotations

import json
from typing import Iterable, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError

BATCH = 200
ATTEMPTS = 5
_FIELDS = ("apiVersion", "kind", "metadata.namespace", "metadata.name", "metadata.resourceVersion")
_LINE = '{"\\t"}'.join(f"{{.{field}}}" for field in _FIELDS) + '{"\\n"}'


def matching(patterns: Iterable[str], served: Sequence[str]) -> list[str]:
    """Resolve an encryption configuration's resources, `*.*` and `*.GROUP` too, against those that are served."""
    wanted = set(patterns)
    return [name for name in served if wanted & {name, "*.*", "*." + name.partition(".")[2]}]


def _versions(output: str) -> dict[tuple[str, ...], str]:
    rows = (line.split("\t") for line in output.splitlines() if line)
    return {tuple(row[:-1]): row[-1] for row in rows}


def _stub(api_version: str, kind: str, namespace: str, name: str) -> str:
    return json.dumps({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}})


def _list(kubectl: Kubectl, resource: str) -> dict[tuple[str, ...], str]:
    return _versions(
        kubectl.run("get", resource, "--all-namespaces", f"--output=jsonpath={{range .items[*]}}{_LINE}{{end}}")
    )


def rewrite_resource(kubectl: Kubectl, resource: str) -> int:
    """Return how many objects were stored anew.

    An empty patch changes no field and cannot conflict with another client's write. The API server stores the object
    only if it was not yet encrypted as it is now configured, and no value passes through this process.
    """
    before = _list(kubectl, resource)
    pending, rewritten, failures = list(before), 0, 0
    while pending:
        stubs = "\n".join(_stub(*identity) for identity in pending[:BATCH])
        try:
            output = kubectl.run(
                "patch", "--filename=-", "--type=merge", "--patch={}", f"--output=jsonpath={_LINE}", stdin=stubs
            )
        except KubectlError:
            existing = _list(kubectl, resource)
            deleted = any(identity not in existing for identity in pending[:BATCH])
            failures += not deleted
            if failures >= ATTEMPTS:
                raise
            pending = [identity for identity in pending if identity in existing]
        else:
            rewritten += sum(version != before[identity] for identity, version in _versions(output).items())
            pending = pending[BATCH:]
    return rewritten


def rewrite(kubectl: Kubectl, patterns: Sequence[str]) -> dict[str, int]:
    if any("*" in pattern for pattern in patterns):
        patterns = matching(patterns, kubectl.run("api-resources", "--verbs=list,patch", "--output=name").split())
    return {resource: rewrite_resource(kubectl, resource) for resource in patterns}
