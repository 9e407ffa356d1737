"""The checks outside section 5 for which kube-bench has no test, or one that passes or fails for the wrong reason."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._bench.settings import CNI_FOLDERS
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import Finding, of_objects
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.server import Server, UnreadError, audit_level
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name

PUBLIC_PATHS = {"/healthz", "/livez", "/readyz", "/api/v1/namespaces/kube-public/configmaps/cluster-info"}
_WRITES = ("create", "update", "patch", "delete")
# Their bodies hold secrets, so these must be recorded at the level Metadata and no higher.
_SENSITIVE = [(verb, "", kind) for kind in ("secrets", "configmaps") for verb in ("get", "list", *_WRITES)]
_SENSITIVE += [("create", "authentication.k8s.io", "tokenreviews")]
_RECORDED = [(verb, *kind) for kind in (("", "pods"), ("apps", "deployments")) for verb in _WRITES]
_RECORDED += [
    (verb, "", part)
    for part in ("pods/exec", "pods/portforward", "pods/proxy", "services/proxy")
    for verb in ("get", "create")
]
_ABSENT = {
    "server": "kube-apiserver is not running",
    "kubelet": "the kubelet is not running, or its configuration file was not found",
    "etcd_ca": "etcd is not running, or names no CA that can be read",
    "cni_files": "the network plugin's folders cannot be read",
}


@dataclass(frozen=True)
class Seen:
    settings: Mapping[str, Any]  # see module_utils/_bench/settings.py
    cluster_cas: Collection[str]

    def __getitem__(self, name: str) -> Any:
        if name not in self.settings:
            raise UnreadError(_ABSENT[name])
        return self.settings[name]

    @property
    def server(self) -> Server:
        return Server(**self["server"])


def _said(is_met: object, *evidence: str) -> Finding:
    return Finding("pass" if is_met else "fail", evidence)


def _cni(seen: Seen, fault: Callable[[Mapping[str, Any]], str]) -> Finding:
    if not (files := seen["cni_files"]):
        raise UnreadError(f"there is no file in {' or '.join(CNI_FOLDERS)}")
    found = ((f"{file['path']} has {fault(file)}", False) for file in files if fault(file))
    return of_objects(found, f"{len(files)} files", "", "")


def _anonymous(seen: Seen) -> Finding:
    paths = seen.server.anonymous_paths
    return _said(set(paths) <= PUBLIC_PATHS, f"open to anonymous requests: {', '.join(paths) or 'nothing'}")


def _own_etcd_ca(seen: Seen) -> Finding:
    if not (own := set(map(key_name, seen["etcd_ca"]))) or not seen.cluster_cas:
        raise UnreadError("etcd's CA or the cluster's could not be read")
    lines = f"etcd trusts {', '.join(sorted(own))}", f"the cluster's CA is {', '.join(sorted(seen.cluster_cas))}"
    return _said(own.isdisjoint(seen.cluster_cas), *lines)


def _audit_policy(seen: Seen) -> Finding:
    rules = seen.server.audit_rules
    levels = {request: audit_level(rules, *request) for request in (*_SENSITIVE, *_RECORDED)}
    wrong = (
        (f"{request[0]} {request[2]} has the level {level}", False)
        for request, level in levels.items()
        if level == "None" or (request in _SENSITIVE and level != "Metadata")
    )
    return of_objects(wrong, f"{len(levels)} kinds of request", "", "")


def _kubelet(seen: Seen, test: Callable[..., object], *keys: str) -> Finding:
    values = [seen["kubelet"][key] for key in keys]
    lines = (f"{key}: {value}" if value else f"{key} is not set" for key, value in zip(keys, values, strict=True))
    return _said(test(*(value.lower() for value in values)), *lines)


def _image_policy(seen: Seen) -> Finding:
    plugins = seen.server.listed("enable-admission-plugins")
    return _said("ImagePolicyWebhook" in plugins, f"--enable-admission-plugins={','.join(plugins)}")


_FILES, _KUBELET = f"the files in {' and '.join(CNI_FOLDERS)}", "the kubelet's flags and its configuration file"
# By number: what is expected, what is read, and the decision.
CHECKS: Mapping[str, tuple[str, str, Callable[[Seen], Finding]]] = {
    "1.1.9": (
        "mode 600 or less",
        _FILES,
        lambda seen: _cni(seen, lambda file: f"mode {file['mode']:o}" if file["mode"] & ~0o600 else ""),
    ),
    "1.1.10": (
        "owned by root:root",
        _FILES,
        lambda seen: _cni(seen, lambda file: f"the owner {file['owner']}" if file["owner"] != "0:0" else ""),
    ),
    "1.2.1": (
        "at most the health probes and cluster-info are open",
        "--anonymous-auth, and the file of --authentication-config",
        _anonymous,
    ),
    "2.7": ("no key in common", "the CAs that etcd trusts, and the cluster's CA", _own_etcd_ca),
    "3.2.2": (
        "Secrets, ConfigMaps and token reviews at Metadata; changes of pods and Deployments, exec and proxies recorded",
        "the file of --audit-policy-file, for a person whom no rule names",
        _audit_policy,
    ),
    "4.2.5": (
        "a timeout other than zero",
        _KUBELET,
        lambda seen: _kubelet(seen, lambda time: not re.fullmatch("[0.hms]+", time), "streamingConnectionIdleTimeout"),
    ),
    "4.2.9": (
        "a certificate and a key in files, or a certificate from the cluster's CA",
        _KUBELET,
        lambda seen: _kubelet(
            seen,
            lambda asks, certificate, key: asks == "true" or (certificate and key),
            *("serverTLSBootstrap", "tlsCertFile", "tlsPrivateKeyFile"),
        ),
    ),
    "4.2.13": (
        "a limit above zero",
        _KUBELET,
        lambda seen: _kubelet(seen, lambda limit: limit.isdigit() and int(limit), "podPidsLimit"),
    ),
    "4.2.14": ("true", _KUBELET, lambda seen: _kubelet(seen, lambda value: value == "true", "seccompDefault")),
    "5.5.1": ("ImagePolicyWebhook is among them", "the API server's admission plugins", _image_policy),
}


def findings(seen: Seen) -> Iterator[tuple[str, Finding]]:
    for number, (expected, source, decide) in CHECKS.items():
        try:
            found = decide(seen)
        except UnreadError as error:
            found = Finding("unknown", [str(error)])
        except (AttributeError, LookupError, TypeError, ValueError):  # someone has edited it since the program read it
            found = Finding("unknown", [f"what the node has is malformed: {source}"])
        yield number, replace(found, expected=expected, method=f"Sprayguard reads {source}")
    if "server" in seen.settings and not seen.server.flag("encryption-provider-config"):
        evidence = ["--encryption-provider-config is not set"]
        yield "1.2.28", Finding("fail", evidence, "aescbc, kms or secretbox", "Sprayguard reads the API server's flags")
