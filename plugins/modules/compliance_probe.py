#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: compliance_probe
short_description: Check what kube-bench cannot see, for the compliance role
description:
  - Internal to the role C(sprayguard.core.compliance). Give either O(api) or O(etcd).
  - With O(api), checks that this host's API server writes a request to its audit log.
  - With O(etcd), checks that every Secret in this host's etcd is ciphertext.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  api:
    description:
      - C(bin_dir) and C(kubeconfig).
      - If C(sample) is true and the cluster has no Secret, one is created and deleted at once, for etcd to remember.
    type: dict
  etcd:
    description: C(bin_dir), C(endpoint), C(tls), and the C(prefix) and C(revision) that O(api) returned.
    type: dict
attributes:
  check_mode: {description: Creates no Secret., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Check compliance
  ansible.builtin.import_role:
    name: sprayguard.core.compliance
"""

RETURN = r"""
finding:
  description: C(status), which is pass, fail or unknown, and lines of C(evidence).
  type: dict
  returned: always
storage:
  description: The C(prefix) of the API server's keys in etcd, and the C(revision) to read; 0 is the latest.
  type: dict
  returned: if the API server runs
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._bench import audit_log, ciphertext
from ansible_collections.sprayguard.core.plugins.module_utils._bench.ciphertext import ProbeError
from ansible_collections.sprayguard.core.plugins.module_utils._bench.runner import exit_on_signals
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import own_address
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError, find_kubectl


def ask_api(options: dict[str, Any], check_mode: bool, result: dict[str, Any]) -> None:
    server = processes.running().get("kube-apiserver")
    if not server:
        raise ProbeError("kube-apiserver is not running")
    address = own_address(server.flags, 6443)
    kubectl = Kubectl(find_kubectl(options["bin_dir"]), options["kubeconfig"], timeout=70, server=address)
    result["storage"] = {"prefix": server.flag("etcd-prefix", "/registry"), "revision": 0}
    result["finding"] = audit_log.probe(server, kubectl)
    if options["sample"] and not check_mode:
        try:
            result["storage"]["revision"] = ciphertext.make_sample(kubectl)
        except KubectlError as error:
            result["warnings"] = [
                f"Could not create and delete a Secret sprayguard-compliance-* in kube-system: {error}"
            ]


def main() -> None:
    module = AnsibleModule(
        argument_spec={"api": {"type": "dict"}, "etcd": {"type": "dict"}},
        required_one_of=[("api", "etcd")],
        mutually_exclusive=[("api", "etcd")],
        supports_check_mode=True,
    )
    result: dict[str, Any] = {"changed": False}
    etcd = module.params["etcd"]
    try:
        if etcd:
            etcdctl = Etcdctl(etcd["bin_dir"], etcd["endpoint"], etcd["tls"])
            result["finding"] = ciphertext.probe(etcdctl, etcd["prefix"], int(etcd["revision"]))
        else:
            with exit_on_signals():
                ask_api(module.params["api"], module.check_mode, result)
    except (ProbeError, EtcdError, KubectlError, OSError) as error:
        result["finding"] = {"status": "unknown", "evidence": [str(error)]}
    module.exit_json(**result)


if __name__ == "__main__":
    main()
