# GNU General Public License v3.0+ (see LICENSE)
"""Check a kubeconfig and the Python client, and make a private copy."""

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_client_open
short_description: Check a kubeconfig and the Python client, and make a private copy that names files
description:
  - Internal to the role C(sprayguard.core.kube_client), which removes the copy again. Use the role.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  kubeconfig:
    description: A path on the executing host, several joined by colons, or the content as a dictionary.
    type: raw
  context:
    description: The default is the current context.
    type: str
  ca_cert:
    description: The PEM text of the CA that the kubeconfig must trust.
    type: str
  timeout:
    description: Seconds for the server to say whom it sees.
    type: float
    default: 30
  task_files:
    description: Files on the controller that must parse as tasks.
    type: list
    elements: str
  owner_pid:
    description: Remove the copy when this process ends. On the controller it is set to ansible-playbook's.
    type: int
attributes:
  check_mode:
    description: Makes the copy in check mode too, since the tasks need it.
    support: full
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Run tasks with a checked kubeconfig
  ansible.builtin.include_role:
    name: sprayguard.core.kube_client
  vars:
    kube_client_tasks: namespaces.yml
"""

RETURN = r"""
kubeconfig: {description: The private copy., returned: success, type: str}
folder: {description: The folder to remove., returned: success, type: str}
source: {description: Where the kubeconfig came from., returned: success, type: str}
context: {description: The context., returned: success, type: str}
server: {description: The server's address., returned: success, type: str}
user: {description: The user that the server sees., returned: success, type: str}
groups: {description: That user's groups., returned: success, type: list}
client: {description: The Python client's version and interpreter., returned: success, type: str}
environment: {description: What keeps a node's own cluster from the proxy., returned: success, type: dict}
cause: {description: A fixed word for the failure., returned: failure, type: str}
"""

import os
import shutil
import sys
import tempfile
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.errors import printable
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._query import kubeconfig as kube_config
from ansible_collections.sprayguard.core.plugins.module_utils._query import python_client
from ansible_collections.sprayguard.core.plugins.module_utils._query import source as kube_source
from ansible_collections.sprayguard.core.plugins.module_utils._query.janitor import remove_after

ARGUMENTS = {
    "kubeconfig": {"type": "raw", "no_log": True},
    "context": {"type": "str"},
    "ca_cert": {"type": "str"},
    "timeout": {"type": "float", "default": 30},
    "task_files": {"type": "list", "elements": "str"},
    "owner_pid": {"type": "int"},
}


def open_copy(selection: kube_config.Selection, params: dict[str, Any]) -> dict[str, Any]:
    folder = tempfile.mkdtemp(prefix="sprayguard-kube-")
    try:
        if params["owner_pid"]:
            remove_after(folder, params["owner_pid"])
        path = selection.write(folder)
        identity = python_client.who_am_i(path, params["timeout"], os.environ.get("K8S_AUTH_PROXY"))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return {
        "folder": folder,
        "kubeconfig": path,
        "user": identity.get("username"),
        "groups": identity.get("groups", []),
    }


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    params = module.params
    # Ansible would star out every string of the kubeconfig all through the result.
    given = params.pop("kubeconfig")
    module.no_log_values.clear()
    inline = isinstance(given, dict)
    found = {"source": "given inline"}
    try:
        source = kube_source.choose("" if inline else given and str(given), params["context"], os.environ)
        found["source"] = found["source"] if inline else str(source)
        kube_source.refuse_overrides(os.environ)
        found["client"] = f"kubernetes {python_client.installed_version()} in {sys.executable}"
        documents = [(os.getcwd(), given)] if inline else kube_config.load(source.paths)
        selection = kube_config.select(documents, source.context)
        found.update(context=selection.name, server=printable(selection.cluster["server"]))
        if (os.environ.get("K8S_AUTH_CONTEXT") or selection.name) != selection.name:
            raise KubectlError(Cause.ENVIRONMENT, f"K8S_AUTH_CONTEXT would replace context {selection.name!r}")
        kube_config.check(selection, params["ca_cert"])
        if not kube_config.is_verified(selection):
            module.warn(f"The kubeconfig {found['source']} does not verify TLS.")
        exceptions = kube_source.proxy_exceptions(source.paths, os.environ)
        os.environ.update(exceptions)
        module.exit_json(changed=False, environment=exceptions, **found, **open_copy(selection, params))
    except KubectlError as error:
        server = f", server {found['server']}" if "server" in found else ""
        module.fail_json(msg=f"{error} [kubeconfig {found['source']}{server}]", cause=error.cause.value)


if __name__ == "__main__":
    main()
