"""What verify observes on a healthy cluster of three control planes and a worker."""

import copy

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.certificates import DAY
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.kubernetes import COMPONENTS

PLANES = ("a", "b", "c")
READY = {"ready": "True", "message": ""}
ENCRYPTED = {"encryption-provider-config": ["/e"]}


def healthy():
    api = {
        "readyz": "ok",
        "nodes": dict.fromkeys((*PLANES, "w"), READY),
        "pods": {f"{component}-{name}": READY for component in COMPONENTS for name in PLANES},
        "workloads": {"coredns": [2, 2]},
        "secrets": {"read": 1, "listed": 1},
        "loaded_encryption": "x",
    }
    hosts = {}
    for name in (*PLANES, "w"):
        wanted = {"etcd_in_pods": False, "network_plugin": "calico", "dns_mode": "coredns", "encrypt": True}
        wanted |= {"deploy_coredns": True, "dns": {"name": "k", "server": "s", "expected": "10.0.0.1"}}
        wanted |= {"required_certificates": ["ca"]}
        seen = {"joined": True, "flags": {"kubelet": {}}, "dns": {"value": ["10.0.0.1"]}, "etcd": {}}
        seen["certificates"] = {"ca": {"from": -DAY, "until": 99 * DAY}}
        if name in PLANES:
            flags = {**{component: {} for component in COMPONENTS}, "kube-apiserver": ENCRYPTED}
            flags["kube-apiserver"] = {**ENCRYPTED, "enable-admission-plugins": ["NodeRestriction"]}
            wanted["flags"] = {"args": copy.deepcopy(flags), "patched": {component: {} for component in COMPONENTS}}
            status = {"cluster": "1", "member": name, "leader": "a", "learner": False}
            etcd = {"status": status, "members": {member: member for member in PLANES}, "alarms": []}
            seen["etcd"] = {"main": {question: {"value": value} for question, value in etcd.items()}}
            seen["api"] = {question: {"value": value} for question, value in api.items()}
            seen["flags"] |= flags
            seen |= {"server": "https://here", "encryption": {"path": "/e", "exact": "x", "meaning": "m"}}
        roles = {"is_node": True, "is_control_plane": name in PLANES, "is_etcd": name in PLANES}
        hosts[name] = copy.deepcopy({"name": name, "node_name": name, "wanted": wanted, "seen": seen, **roles})
    return hosts
