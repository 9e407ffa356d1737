# GNU General Public License v3.0+ (see LICENSE)
"""Read Kubernetes objects through kubectl."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_query
short_description: Read Kubernetes objects, and fail unless the API server answered
description:
  - Takes the usual arguments of M(kubernetes.core.k8s_info). An empty result means that the API server said so.
    Everything else fails within O(timeout), with its cause.
  - Needs only kubectl on the executing host. Writes nothing to disk, and never falls back to localhost or to a pod's
    service account.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  kind:
    description: A kind, or its plural, singular or short name.
    type: str
    required: true
  api_version:
    description: Such as V(v1) or V(apps/v1). A version alone is also sought in the named API groups, which is slower.
    type: str
    default: v1
    aliases: [api, version]
  name:
    description: One object's name. With selectors, it is found only if it matches them.
    type: str
  namespace:
    description: Without it, all namespaces are read, whatever the context's namespace is.
    type: str
  label_selectors:
    description: All must match.
    type: list
    elements: str
    default: []
  field_selectors:
    description: All must match.
    type: list
    elements: str
    default: []
  hidden_fields:
    description: Fields to leave out, such as V(metadata.managedFields) or V(spec.containers[0].env).
    type: list
    elements: str
    default: []
  kubeconfig:
    description:
      - A path on the executing host, several joined by colons, or the content as a dictionary. No environment variable
        overrides it.
      - The default is the executing host's E(K8S_AUTH_KUBECONFIG), E(KUBECONFIG) or C(~/.kube/config).
    type: raw
  context:
    description: The default is the kubeconfig's current context, or without O(kubeconfig), E(K8S_AUTH_CONTEXT).
    type: str
  wait:
    description:
      - Wait until there is an object, or the expected number, and each is ready or meets O(wait_condition).
      - Pods, Deployments, DaemonSets and StatefulSets can be unready. Other kinds only have to exist.
      - It is off by default.
    type: bool
  wait_condition:
    description: The entry of C(status.conditions) to wait for. It needs a type, and O(wait).
    type: dict
    suboptions:
      type:
        description: Such as V(Ready).
        type: str
      status:
        description: V(true), V(false) or V(Unknown). The default is V(true).
        type: raw
      reason:
        description: Any reason will do without it.
        type: str
  wait_sleep:
    description: Seconds between polls.
    type: float
    default: 5
  wait_timeout:
    description: Seconds to wait. A shorter O(timeout) ends the wait sooner.
    type: float
    default: 120
  timeout:
    description: Seconds for everything, retries and pages included. The default is 30, plus the time to wait.
    type: float
  expected_count:
    description: Fail unless exactly this many objects are found. With O(wait), V(0) waits until they are gone.
    type: int
  min_count:
    description: Fail unless at least this many objects are found.
    type: int
  secret_values:
    description:
      - Return the values of Secrets. The result can be registered, but is not logged. A failure still shows its cause.
      - The default is the task's C(no_log).
    type: bool
  bin_dir:
    description:
      - Folders to search first for kubectl. The default is the executing host's C(bin_dir) variable, and on the
        controller the folder of ansible-playbook.
      - Then come the interpreter's folder, E(PATH), C(/usr/local/bin) and C(/opt/bin).
    type: list
    elements: path
attributes:
  check_mode:
    description: Reads as in a normal run.
    support: full
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Wait for three ready control planes
  sprayguard.core.k8s_query:
    kubeconfig: /etc/kubernetes/admin.conf
    kind: Node
    label_selectors: [node-role.kubernetes.io/control-plane]
    expected_count: 3
    wait: true
    wait_condition: {type: Ready}

- name: Read a password
  sprayguard.core.k8s_query:
    kind: Secret
    namespace: shop
    name: database
    expected_count: 1
    secret_values: true
  register: database
"""

RETURN = r"""
resources:
  description: The objects, each with C(apiVersion) and C(kind).
  returned: success
  type: list
  elements: dict
api_found:
  description: Always true, since an unknown kind fails.
  returned: success
  type: bool
server:
  description: The address that was asked.
  returned: once the kubeconfig is read
  type: str
context:
  description: The context that was used.
  returned: once the kubeconfig is read
  type: str
cause:
  description: A fixed word for the failure, such as V(refused) or V(forbidden). docs/kubernetes-tasks.md lists them.
  returned: failure
  type: str
"""

import base64
import math
import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.errors import printable
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import (
    Cause,
    Kubectl,
    KubectlError,
    find_kubectl,
)
from ansible_collections.sprayguard.core.plugins.module_utils._query import source as kube_source
from ansible_collections.sprayguard.core.plugins.module_utils._query.goal import Condition, Count, awaited
from ansible_collections.sprayguard.core.plugins.module_utils._query.kubeconfig import require_valid
from ansible_collections.sprayguard.core.plugins.module_utils._query.query import Objects, Query, wait_for
from ansible_collections.sprayguard.core.plugins.module_utils._query.redact import hide_secret_values, without_fields

DEFAULT_TIMEOUT = 30
ARGUMENTS = {
    "kind": {"type": "str", "required": True},
    "api_version": {"type": "str", "default": "v1", "aliases": ["api", "version"]},
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "label_selectors": {"type": "list", "elements": "str", "default": []},
    "field_selectors": {"type": "list", "elements": "str", "default": []},
    "hidden_fields": {"type": "list", "elements": "str", "default": []},
    "kubeconfig": {"type": "raw", "no_log": True},
    "context": {"type": "str"},
    "wait": {"type": "bool"},
    "wait_condition": {
        "type": "dict",
        "options": {"type": {"type": "str"}, "status": {"type": "raw"}, "reason": {"type": "str"}},
    },
    "wait_sleep": {"type": "float", "default": 5},
    "wait_timeout": {"type": "float", "default": 120},
    "timeout": {"type": "float"},
    "expected_count": {"type": "int"},
    "min_count": {"type": "int"},
    "secret_values": {"type": "bool", "no_log": False},
    "bin_dir": {"type": "list", "elements": "path"},
}


def check_arguments(module: AnsibleModule, kubeconfig: object) -> None:
    params = module.params
    if not isinstance(kubeconfig, (str, dict, type(None))) or kubeconfig == "":
        raise KubectlError(Cause.BAD_REQUEST, "kubeconfig must be a path or a dictionary")
    for name in ("timeout", "wait_timeout", "wait_sleep", "expected_count", "min_count"):
        if not 0 <= (params[name] or 0) < math.inf or (name == "timeout" and params[name] == 0):
            raise KubectlError(Cause.BAD_REQUEST, f"{name} cannot be {params[name]:g}")
    if condition_from(params["wait_condition"]) and not params["wait"]:
        if params["wait"] is None:
            raise KubectlError(Cause.BAD_REQUEST, "wait_condition needs wait: true")
        module.warn("wait_condition is not used with wait: false.")


def condition_from(given: dict[str, Any] | None) -> Condition | None:
    if not given or all(value is None for value in given.values()):
        return None
    if not given["type"]:
        raise KubectlError(
            Cause.BAD_REQUEST,
            "wait_condition needs a type, as it names an entry of status.conditions. To wait for another field, such "
            "as status.phase, test the result with `until`",
        )
    status = "True" if given["status"] is None else str(given["status"]).capitalize()
    if status not in ("True", "False", "Unknown"):
        raise KubectlError(Cause.BAD_REQUEST, "wait_condition.status must be true, false or Unknown")
    return Condition(given["type"], status, given["reason"])


def describe_target(kubectl: Kubectl, target: dict[str, str]) -> None:
    """Let kubectl read the kubeconfig, since a node has no YAML parser."""
    try:
        config = kubectl.json("config", "view", "--minify", "--flatten", "--output=json")
    except KubectlError as error:
        raise KubectlError(Cause.KUBECONFIG, error.detail) if error.cause is Cause.OTHER else error from None
    target["context"] = config["current-context"]
    target["server"] = printable(config["clusters"][0]["cluster"].get("server") or "") if config["clusters"] else ""
    if not target["server"]:
        raise KubectlError(Cause.KUBECONFIG, f"the cluster of context {target['context']!r} has no server")
    user = config["users"][0]["user"] if config["users"] else {}
    if user.get("client-certificate-data") and not user.keys() & {"token", "tokenFile", "exec", "auth-provider"}:
        require_valid(base64.b64decode(user["client-certificate-data"]), "the client certificate")


def read(kubectl: Kubectl, params: dict[str, Any]) -> Objects:
    names = ("api_version", "kind", "name", "namespace", "label_selectors", "field_selectors")
    query = Query(kubectl, **{name: params[name] for name in names})
    count = Count(params["expected_count"], params["min_count"])
    if params["wait"]:
        condition = condition_from(params["wait_condition"])
        # Leave the last poll a moment to finish, where `timeout` is what ends the wait.
        seconds = min(params["wait_timeout"], kubectl.remaining - 0.5)
        return wait_for(query.fetch, lambda items: awaited(items, count, condition), seconds, params["wait_sleep"])
    items = query.fetch()
    shortfall = count.shortfall(len(items))
    if shortfall:
        raise KubectlError(Cause.WRONG_COUNT, shortfall)
    return items


def main() -> None:
    module = AnsibleModule(ARGUMENTS, mutually_exclusive=[("expected_count", "min_count")], supports_check_mode=True)
    params = module.params
    # Ansible would star out every string of the kubeconfig, such as "v1" or "default", all through the result.
    kubeconfig = params.pop("kubeconfig")
    module.no_log_values.clear()
    target: dict[str, str] = {}
    described = "given inline"
    try:
        check_arguments(module, kubeconfig)
        context = params["context"]
        if not isinstance(kubeconfig, dict):
            source = kube_source.choose(kubeconfig, context, os.environ)
            described = str(source)
            if kubeconfig is None:
                kube_source.refuse_overrides(os.environ)
            os.environ.update(kube_source.proxy_exceptions(source.paths, os.environ))
            kubeconfig, context = source.path_list, source.context
        timeout = params["timeout"] or DEFAULT_TIMEOUT + (params["wait_timeout"] if params["wait"] else 0)
        binary = find_kubectl(*params["bin_dir"] or [])
        kubectl = Kubectl(binary, kubeconfig, timeout=timeout, context=context, proxied=True)
        describe_target(kubectl, target)
        items = read(kubectl, params)
    except KubectlError as error:
        server = f", server {target['server']}" if target.get("server") else ""
        message = f"{error} [{params['kind']}, kubeconfig {described}{server}]"
        module.fail_json(msg=message, cause=error.cause.value, **target)
    if not params["secret_values"]:
        for item in items:
            hide_secret_values(item)
    resources = [without_fields(item, params["hidden_fields"] or []) for item in items]
    module.exit_json(changed=False, api_found=True, resources=resources, **target)


if __name__ == "__main__":
    main()
