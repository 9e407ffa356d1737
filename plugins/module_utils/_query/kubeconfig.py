"""Reduces kubeconfigs, by kubectl's rules, to one context that names files and holds no inline key."""

from __future__ import annotations

import base64
import codecs
import json
import os
import shutil
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import certificates, validity
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

CA, CERTIFICATE, KEY = "certificate-authority", "client-certificate", "client-key"
_CREDENTIALS = ("token", "tokenFile", "exec", "auth-provider", "username")


@dataclass
class Selection:
    """One context. `material` has the content of the CA, certificate and key, whether inline or in files."""

    name: str
    context: dict[str, Any]
    cluster: dict[str, Any]
    user: dict[str, Any]
    material: dict[str, bytes]

    def write(self, folder: str) -> str:
        files = {field: os.path.join(folder, f"{field}.pem") for field in self.material}
        for field, path in files.items():
            write_file(path, self.material[field])
        cluster = {**self.cluster, **{field: path for field, path in files.items() if field == CA}}
        user = {**self.user, **{field: path for field, path in files.items() if field != CA}}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": self.name,
            "contexts": [{"name": self.name, "context": self.context}],
            "clusters": [{"name": self.context["cluster"], "cluster": cluster}],
            "users": [{"name": self.context["user"], "user": user}],
        }
        path = os.path.join(folder, "kubeconfig")
        write_file(path, json.dumps(config, default=str, ensure_ascii=False))
        return path


def load(paths: Sequence[str]) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the folder and content of each file that exists."""
    documents = [(os.path.dirname(path), _parse(path)) for path in paths if not _is_absent(path)]
    if not documents:
        raise _unusable(f"{' and '.join(paths)} does not exist on this host")
    return documents


def select(documents: Sequence[tuple[str, Mapping[str, Any]]], context: str | None) -> Selection:
    """The first file to set the current context, or to define a name, wins."""
    contexts, clusters, users = (_merge(documents, section) for section in ("context", "cluster", "user"))
    current = next((config["current-context"] for __, config in documents if config.get("current-context")), "")
    name = str(context or current)
    if name not in contexts:
        problem = f"it has no context {name!r}" if name else "it has no current context"
        raise _unusable(f"{problem}; its contexts are: {', '.join(contexts) or 'none'}")
    chosen = contexts[name][1]
    for section, known in (("cluster", clusters), ("user", users)):
        chosen[section] = str(chosen.get(section, ""))
        if chosen[section] not in known:
            raise _unusable(f"context {name!r} names {section} {chosen[section]!r}, which is not defined")
    cluster_folder, cluster = clusters[chosen["cluster"]]
    user_folder, user = users[chosen["user"]]
    server = str(cluster.get("server", "")).strip()
    if not server:
        raise _unusable(f"cluster {chosen['cluster']!r} has no server, so the client would ask localhost")
    cluster["server"] = server if "://" in server else f"https://{server}"
    material = {
        CA: _take(cluster, CA, cluster_folder),
        CERTIFICATE: _take(user, CERTIFICATE, user_folder),
        KEY: _take(user, KEY, user_folder),
    }
    _anchor(user, user_folder)
    return Selection(name, chosen, cluster, user, {field: data for field, data in material.items() if data})


def check(selection: Selection, cluster_ca: str | None) -> None:
    """Refuse what can be seen to be wrong before a credential is sent anywhere."""
    user, material = f"user {selection.context['user']!r}", selection.material
    if (CERTIFICATE in material) != (KEY in material):
        raise _unusable(f"{user} has only one of {CERTIFICATE} and {KEY}")
    if CERTIFICATE in material:
        require_valid(material[CERTIFICATE], f"the client certificate of {user}")
    elif not any(field in selection.user for field in _CREDENTIALS):
        raise _unusable(f"{user} has no credentials")
    if any(field.startswith("as") for field in selection.user):
        raise _unusable(f"{user} impersonates another (`as`), which the Python client would ignore")
    trusted = certificates(material.get(CA, b""))
    if CA in material and not trusted:
        raise _unusable(f"its {CA} is not a PEM certificate")
    if not cluster_ca:
        return
    expected = certificates(cluster_ca.encode())
    if not expected:
        raise KubectlError(Cause.BAD_REQUEST, "kube_client_ca_cert must be the PEM text of a certificate")
    if not is_verified(selection):
        raise KubectlError(Cause.WRONG_CA, "it does not verify TLS, so the server could be any cluster's")
    if not set(trusted) & set(expected):
        theirs = fingerprint(trusted[0]) if trusted else "the system's"
        raise KubectlError(Cause.WRONG_CA, f"{theirs} is a different cluster's CA, not {fingerprint(expected[0])}")


def is_verified(selection: Selection) -> bool:
    return selection.cluster["server"].startswith("https://") and not selection.cluster.get("insecure-skip-tls-verify")


def _parse(path: str) -> Mapping[str, Any]:
    import yaml  # comes with the Python client, which the caller has checked for

    data = _read(path)
    try:
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
        try:
            config = json.loads(text)  # YAML parsers refuse JSON that is indented with tabs
        except ValueError:
            config = next(yaml.safe_load_all(text), None)
    except (ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)  # the parser's own words quote the file, keys and all
        raise _unusable(
            f"{path} is not YAML or JSON in Unicode" + (f" (line {mark.line + 1})" if mark else "")
        ) from None
    if not isinstance(config or {}, dict):
        raise _unusable(f"{path} is not a kubeconfig")
    return config or {}


def _merge(documents: Sequence[tuple[str, Mapping[str, Any]]], section: str) -> dict[str, tuple[str, dict[str, Any]]]:
    merged: dict[str, tuple[str, dict[str, Any]]] = {}
    for folder, config in reversed(documents):
        try:
            entries = [
                (str(entry["name"]), (entry.get(section) or {}).items()) for entry in config.get(f"{section}s") or []
            ]
        except (AttributeError, KeyError, TypeError):
            raise _unusable(f"`{section}s` must be a list of entries with `name` and `{section}`") from None
        if len(dict(entries)) < len(entries):
            raise _unusable(f"two of its {section}s have the same name")
        for name, fields in entries:
            merged[name] = folder, {str(field): value for field, value in fields if value not in (None, "")}
    return merged


def _take(entry: dict[str, Any], field: str, folder: str) -> bytes:
    inline, path = entry.pop(f"{field}-data", None), entry.pop(field, None)
    if inline:
        try:
            data = base64.b64decode("".join(str(inline).split()), validate=True)
        except ValueError:
            raise _unusable(f"its {field}-data is not base64") from None
    else:
        data = _read(os.path.join(folder, str(path))) if path else b""
    return data.lstrip(codecs.BOM_UTF8)


def _anchor(user: dict[str, Any], folder: str) -> None:
    """Make the user's other paths absolute, since the copy lives in another folder."""
    if "tokenFile" in user:
        # The Python client would send the file's final newline as part of the token.
        user["token"] = _read(os.path.join(folder, str(user.pop("tokenFile")))).decode(errors="replace")
    if "token" in user:
        user["token"] = str(user["token"]).strip()
        if not user["token"].isascii() or not user["token"].isprintable():
            raise _unusable("its token is not one line of ASCII")
    if "exec" in user:
        command = str(user["exec"].get("command") or "") if isinstance(user["exec"], dict) else ""
        found = shutil.which(os.path.join(folder, command) if os.sep in command else command)
        if not found:
            raise KubectlError(Cause.EXEC_PLUGIN, f"{command!r} is not a program on this host")
        user["exec"] = {**user["exec"], "command": os.path.abspath(found)}


def _is_absent(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise _unusable(f"{path}: {error.strerror}") from None


def _unusable(detail: str) -> KubectlError:
    return KubectlError(Cause.KUBECONFIG, detail)


def require_valid(pem: bytes, name: str, now: datetime | None = None) -> None:
    """Refuse a client certificate that is out of date. The server would only say 401."""
    try:
        start, end = validity(certificates(pem)[0])
    except (IndexError, ValueError):
        raise KubectlError(Cause.KUBECONFIG, f"{name} is not a PEM certificate") from None
    now = now or datetime.now(timezone.utc)
    if now > end:
        raise KubectlError(Cause.EXPIRED_CERTIFICATE, f"{name} expired on {end:%Y-%m-%d %H:%M} UTC")
    if now < start:
        raise KubectlError(Cause.EXPIRED_CERTIFICATE, f"{name} is not valid before {start:%Y-%m-%d %H:%M} UTC")
