"""Lets playbooks plan for hosts that exist only as scratch folders, with the facts of any system.

Kubespray's roles must never act on the machine that runs the tests. So every module gets a fixed answer, but for those
of ours that stay within those folders. Each call is noted in the file that PAPER_CALLS names.
"""

import json
import os

from ansible.plugins.action import ActionBase
from ansible.plugins.callback import CallbackBase

REAL = ("backup_pack", "renewal_survey", "trust_survey")
NOTED = ("ansible_interpreter_python_fallback", "kubelet_flexvolumes_plugins_dir")
SILENT_API = {name: {"error": "none runs"} for name in ("readyz", "nodes", "pods", "workloads", "secrets")}
SEEN = {"hostname": "", "flags": {}, "joined": True, "certificates": {}, "etcd": {}, "server": "", "api": SILENT_API}
NOBODY = {"ours": [], "others": [], "record": "", "revision": "", "roles": ["view"], "namespaces": [], "now": 0}
ANSWERS = {
    "access_api": {"found": {**NOBODY, "server": "https://192.0.2.1:6443", "ca": ""}},
    "command": {"rc": 0, "stdout": "systemd", "stdout_lines": ["systemd"]},
    "plan_survey": {"found": {}},
    "rollout": {"restart": [], "changes": {}},
    "pod_security_preview": {"rejected": [], "lines": []},
    "trust_api": {"view": {}},
    "verify_observe": {"seen": {**SEEN, "encryption": {"path": "", "missing": True}}},
    "compliance_scan": {"failed": True, "msg": "none runs"},
}
execute = ActionBase._execute_module


def answer(action, module_name=None, module_args=None, task_vars=None, **others):
    name = (module_name or action._task.action).rpartition(".")[2]
    host = action._task.delegate_to or task_vars["inventory_hostname"]
    arguments = action._task.args if module_args is None else module_args
    with open(os.environ["PAPER_CALLS"], "a") as calls:
        call = {"module": name, "host": host, "arguments": arguments, "variables": {n: task_vars.get(n) for n in NOTED}}
        calls.write(json.dumps(call, default=str) + "\n")
    if name in REAL:
        return execute(action, module_name, module_args, task_vars=task_vars, **others)
    facts = task_vars["hostvars"][host].get("paper_facts")
    if name == "setup":
        return {"ansible_facts": dict(facts)}
    if name == "stat":
        return {"stat": {"exists": False, "writeable": (facts or {}).get("ansible_os_family") != "Flatcar"}}
    if name == "command" and action._task.check_mode:
        return {"skipped": True, "rc": 0, "stdout": ""}
    return json.loads(json.dumps(ANSWERS.get(name, {})))


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "paper_hosts"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self):
        super().__init__()
        ActionBase._execute_module = answer

    def v2_playbook_on_task_start(self, task, is_conditional):
        if task.action.endswith(("verify_report", "compliance_report")):
            task.failed_when = [False]  # nothing runs on these hosts, and the next job shall be planned all the same
        if task.action.endswith(("backup_write", "backup_fetch")):
            task.check_mode = False  # the restore needs a file to plan with
