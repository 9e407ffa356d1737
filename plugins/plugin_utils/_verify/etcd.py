"""Checks of etcd's members, leader and alarms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Observed,
    ObservedHost,
    Row,
    Status,
)


def etcd(cluster: Observed) -> Iterator[Row]:
    hosts = [host for host in cluster.hosts if host.is_etcd]
    expected = []
    for host in hosts:
        if host.seen.get("etcd"):
            expected.append(host)
        elif host.seen and (host.outside or cluster.partial):
            yield Row(host.name, Status.SKIPPED, "etcd is not installed, and this run was not meant to install it")
        elif host.error and host.is_node and (excuse := cluster.excuse(host)):
            yield Row(host.name, Status.SKIPPED, excuse)
        else:
            expected.append(host)
            if host.seen:
                yield Row(host.name, Status.FAILED, "etcd is not installed; run cluster.yml", lasting=True)
            else:
                yield Row(host.name, Status.UNKNOWN, "the host could not be examined")
    if not hosts:
        yield Row(CLUSTER, Status.UNKNOWN, "the inventory names no etcd host", lasting=True)
    for name in sorted({name for host in expected for name in host.seen.get("etcd", {})}):
        prefix = "" if name == "main" else f"{name}: "
        answers = {host.name: host.seen["etcd"][name] for host in expected if name in host.seen.get("etcd", {})}
        rows = [_member(host, answer) for host, answer in answers.items()]
        for row in [*rows, _agreement(answers, expected)]:
            yield Row(row.host, row.status, prefix + row.detail, row.lasting)


def _member(host: str, answer: Mapping[str, Any]) -> Row:
    if "error" in answer["status"]:
        return Row(host, Status.FAILED, f"no answer: {answer['status']['error']}")
    status = answer["status"]["value"]
    if status["learner"]:
        return Row(host, Status.FAILED, "a learner, without a vote; see `etcdctl member promote`")
    if not status["leader"]:
        return Row(host, Status.FAILED, "has no leader: it cannot reach a quorum")
    for question in ("alarms", "members"):
        if "error" in answer[question]:
            return Row(host, Status.FAILED, f"cannot list {question}: {answer[question]['error']}")
    if alarms := answer["alarms"]["value"]:
        detail = f"alarm {', '.join(alarms)}; mend the cause, then run `etcdctl alarm disarm`"
        return Row(host, Status.FAILED, detail, lasting=True)
    return Row(host, Status.OK, f"{'leader' if status['leader'] == status['member'] else 'follower'}, no alarms")


def _agreement(answers: Mapping[str, Mapping[str, Any]], expected: list[ObservedHost]) -> Row:
    statuses = {host: answer["status"]["value"] for host, answer in answers.items() if "value" in answer["status"]}
    members = {key: name for answer in answers.values() for key, name in answer["members"].get("value", {}).items()}
    if not statuses or not members:
        return Row(CLUSTER, Status.UNKNOWN, "no member gave the list of members")
    if len({status["cluster"] for status in statuses.values()}) > 1:
        split = ", ".join(f"{host} in {status['cluster']}" for host, status in statuses.items())
        return Row(CLUSTER, Status.FAILED, f"the members form separate clusters: {split}", lasting=True)
    owners = {status["member"]: host for host, status in statuses.items()}
    if len(members) != len(expected) or not set(owners) <= set(members):
        others = ", ".join(f"{name} ({key})" for key, name in members.items() if key not in owners)
        detail = f"{len(members)} members for {len(expected)} inventory hosts"
        return Row(CLUSTER, Status.FAILED, detail + (f"; no host answers for {others}" if others else ""), lasting=True)
    leaders = {status["leader"] for status in statuses.values()} - {None}
    if len(leaders) != 1:
        return Row(CLUSTER, Status.FAILED, "the members name different leaders" if leaders else "there is no leader")
    leader = leaders.pop()
    return Row(
        CLUSTER, Status.OK, f"members: {len(members)}, as in the inventory; leader: {owners.get(leader, leader)}"
    )
