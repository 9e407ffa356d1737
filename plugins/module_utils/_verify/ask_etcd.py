"""What one etcd member says."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError


def ask(etcdctl: Etcdctl) -> dict[str, Any]:
    """`status`, `members` and `alarms`, each {"value": ...} or {"error": ...}. Listing alarms needs a quorum."""
    questions = {
        "status": (("endpoint", "status", "--write-out=json"), _status),
        "members": (("member", "list", "--write-out=json"), _members),
        "alarms": (("alarm", "list"), _alarms),
    }

    def answer(name: str) -> dict[str, Any]:
        arguments, parse = questions[name]
        try:
            return {"value": parse(etcdctl.run(*arguments))}
        except EtcdError as error:
            return {"error": str(error)}
        except (ValueError, LookupError, TypeError):
            return {"error": f"`etcdctl {' '.join(arguments)}` printed something unexpected"}

    with ThreadPoolExecutor(len(questions)) as pool:
        return dict(zip(questions, pool.map(answer, questions)))


def _status(output: str) -> dict[str, Any]:
    status = json.loads(output)[0]["Status"]
    return {
        "cluster": f"{status['header']['cluster_id']:x}",
        "member": f"{status['header']['member_id']:x}",
        "leader": f"{status['leader']:x}" if status.get("leader") else None,
        "learner": status.get("isLearner", False),
    }


def _members(output: str) -> dict[str, str]:
    return {f"{member['ID']:x}": member.get("name") or "unstarted" for member in json.loads(output)["members"]}


def _alarms(output: str) -> list[str]:
    return sorted({line.split("alarm:")[1].strip() for line in output.splitlines() if line.strip()})
