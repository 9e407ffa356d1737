"""What one etcd member says, through the etcdctl that Kubespray installs beside it."""

from __future__ import annotations

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Mapping


class EtcdError(Exception):
    pass


def ask(etcdctl: str, endpoint: str, tls: Mapping[str, str], timeout: int) -> dict[str, Any]:
    """`status`, `members` and `alarms`, each {"value": ...} or {"error": ...}. Listing alarms needs a quorum."""
    command = [etcdctl, f"--endpoints={endpoint}", f"--dial-timeout={timeout}s", f"--command-timeout={timeout}s"]
    command += [f"--{name}={path}" for name, path in tls.items()]
    questions = {
        "status": (("endpoint", "status", "--write-out=json"), _status),
        "members": (("member", "list", "--write-out=json"), _members),
        "alarms": (("alarm", "list"), _alarms),
    }

    def answer(name: str) -> dict[str, Any]:
        arguments, parse = questions[name]
        try:
            return {"value": parse(_run([*command, *arguments], timeout + 2))}
        except EtcdError as error:
            return {"error": str(error)}
        except (ValueError, LookupError, TypeError):
            return {"error": f"`etcdctl {' '.join(arguments)}` printed something unexpected"}

    with ThreadPoolExecutor(len(questions)) as pool:
        return dict(zip(questions, pool.map(answer, questions)))


def _run(command: list[str], timeout: int) -> str:
    # etcdctl refuses a flag that its environment sets too.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ETCDCTL_")}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=timeout, stdin=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        raise EtcdError(f"no answer within {timeout} s") from None
    except OSError as error:
        raise EtcdError(f"{command[0]}: {error.strerror}") from None
    if done.returncode:
        text = done.stderr.decode(errors="replace").strip()
        # The last line only ever says that the deadline passed; the cause is in the log lines above it.
        cause = re.search(r"connection refused|x509: [^\\\"]+|tls: [^\\\"]+|etcdserver: [a-z ]+", text)
        raise EtcdError(cause.group() if cause else text.rpartition("\n")[2] or f"exit status {done.returncode}")
    return done.stdout.decode(errors="replace")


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
