"""What a rotation tells the operator, before it begins and when it ends or pauses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLUSTER,
    DROP,
    SERVERS,
    START,
    TOKENS,
    TRUST,
)
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import Choice
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.credentials import Credentials
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    Observed,
    View,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.state import Rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import TITLES, TOKEN_JOB, Wishes, titles


def standing(wishes: Wishes, rotation: Rotation) -> Iterator[str]:
    if rotation.is_return:
        yield f"{', '.join(rotation.everyones)} did not follow the last change of CA. This run only sees to that."
        return
    levels = [record.level for record in rotation.records.values()]
    verb = "Rolling back the rotation of" if wishes.rollback else "Replacing" if rotation.is_new else "Going on with"
    yield f"{verb} {titles(rotation.authorities)}."
    for name, authority in rotation.authorities.items():
        new = "a new one" if rotation.is_new else issuing.key_name(authority.new.text)
        yield f"  {name}: from {issuing.key_name(authority.old[0].text)} to {new}"
    for level in range(TRUST, DROP + 1):
        status = "done" if min(levels) >= level else "begun" if max(levels) >= level else "to do"
        yield f"  Stage {level}, {wishes.stage(level)}: {status}"


def restarts(api: View, choices: Mapping[str, Choice]) -> Iterator[str]:
    owners = [pod.owner for pod in api.pods if any(choice.takes(pod) for choice in choices.values())]
    counted = [f"{owner} ({owners.count(owner)})" for owner in sorted(set(owners))]
    if api.fault:
        yield "The API does not answer, so the pods that will be restarted cannot be listed yet."
    yield from listed("The pods of these are restarted, one of each at a time, unless an earlier run did so:", counted)


def dependents(
    wishes: Wishes, seen: Observed, choices: Mapping[str, Choice], credentials: Credentials
) -> Iterator[str]:
    for pod in seen.api.pods:
        if any(choice.needs(pod) and not choice.takes(pod) for choice in choices.values()):
            stage = wishes.stage(SERVERS if wishes.job == TOKEN_JOB else TRUST)
            yield f"the pod {pod.name}: restart it yourself after {stage}"
    yield from seen.api.dependents
    yield from credentials.left
    if CLUSTER in credentials.rotation.authorities:
        yield from (f"{path}: access.yml makes it anew after move_clients" for path in seen.people)


def warnings(wishes: Wishes, rotation: Rotation, seen: Observed) -> Iterator[str]:
    yield from (f"{name} did not answer, and is left as it is." for name in seen.silent)
    if rotation.expired:
        yield f"No backup is taken first, since {titles(rotation.expired)} has expired. etcd's data is not touched."
    if seen.api.stale_tokens and TOKENS in rotation.authorities:
        yield (
            "Some pods never read their token again, and will lose the API at drop_old. The audit log marks their "
            f"requests with authentication.k8s.io/stale-token. List them in {wishes.job}_restart_pods."
        )


def ending(
    wishes: Wishes, rotation: Rotation, target: int, obstacle: str, left: Sequence[str], artifacts: str
) -> list[str]:
    if rotation.is_return:
        return [f"{', '.join(rotation.everyones)}: under the cluster's CAs again. No CA was replaced."]
    what = titles(rotation.authorities)
    bundles = [f"{bundle_path(artifacts, name)} has what to trust for {TITLES[name]}." for name in rotation.authorities]
    if target == START:
        return [f"The rotation of {what} is rolled back, and the new keys are deleted."]
    if target == DROP:
        after = "Run backup.yml now: restoring an earlier backup would bring the old keys back."
        return [f"Finished: {what} replaced.", *bundles, *listed("Still to renew:", left), after]
    stage = f"{'Stopped' if obstacle else 'Paused'} after {wishes.stage(target)}. The old keys are still accepted."
    then = f"To go on, run this again without {wishes.job}_until. To go back, add -e {wishes.job}_rollback=true."
    outside = "every credential that you have handed out yourself"
    return [stage, *bundles, *listed("These still depend on the old:", [*left, outside]), then]


def bundle_path(artifacts: str, name: str) -> str:
    return f"{artifacts}/trust/{name}.pem"


def listed(head: str, items: Sequence[str]) -> list[str]:
    return [head, *(f"  {item}" for item in items)] if items else []
