"""Showing that each old credential is refused. Its successor must be accepted, or a refusal would prove nothing."""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import ssl
from typing import Iterator, Mapping
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust import tokens
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLIENTS, ETCD, TOKENS

_REQUEST = "/api/v1/namespaces/kube-system/serviceaccounts/default/token"


def refused(kit: Kit, scratch: str) -> Iterator[str]:
    """The authority of each old credential that this host holds, once its own server has refused it."""
    layout, manifest = kit.layout, read(kit.layout.manifest())
    named = re.findall(r"server: (\S+)", read(layout.kubeconfig(KUBELET)) or "")
    servers = [manifests.server(manifest)] if manifest else named[:1]
    for stem, pair in kit.pairs().items():
        if pair.level != CLIENTS or not pem.blocks(pair.old)[1:]:
            continue
        old, new = f"{stem}.old", f"{stem}.new"
        if pair.authority == ETCD:
            for member in kinds.members(layout):
                url, ca = f"{member.access['endpoint']}/version", member.certificates.ca
                yield _judge(pair.authority, old, url, _ask(url, ca, old), _ask(url, ca, new))
            continue
        for url in (f"{server}/api" for server in servers):
            if pair.authority == TOKENS:
                token = _token(layout, servers[0])
                bearers = ({"Authorization": f"Bearer {tokens.sign_again(token, key, scratch)}"} for key in (old, new))
                answers = [_ask(url, layout.ca, headers=bearer) for bearer in bearers]
            else:  # the front proxy's certificate counts only with a user's name
                answers = [_ask(url, layout.ca, file, {"X-Remote-User": "sprayguard-proof"}) for file in (old, new)]
            yield _judge(pair.authority, old, url, *answers)


def _judge(authority: str, file: str, url: str, old: int, new: int) -> str:
    refusals = 0, http.client.UNAUTHORIZED
    if new in refusals:
        raise NodeError(f"{url} does not accept the successor of {file}, so nothing is proved. Run this again")
    if old not in refusals:
        raise NodeError(f"{url} still accepts {file}. Look for another file with the old one among that server's flags")
    return authority


def _ask(url: str, ca: str, credential: str = "", headers: Mapping[str, str] | None = None) -> int:
    """The answer's status, or 0 if the server broke off a connection that it had taken."""
    context, address = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), urlsplit(url)
    context.load_verify_locations(ca)
    if credential:
        context.load_cert_chain(credential)
    with contextlib.closing(http.client.HTTPSConnection(address.netloc, timeout=20, context=context)) as server:
        try:
            server.request("GET", address.path, headers=dict(headers or {}))
            return server.getresponse().status
        except (ssl.SSLError, ConnectionResetError, BrokenPipeError):
            return 0
        except (OSError, http.client.HTTPException) as error:
            raise NodeError(f"{url} does not answer: {error}") from None


def _token(layout: NodeLayout, server: str) -> str:
    """Of an account with no rights, for ten minutes."""
    command = "create", f"--raw={_REQUEST}", "--filename=-", "--validate=false"
    answer = Kubectl.of_node(layout, server).run(*command, stdin=json.dumps({"spec": {"expirationSeconds": 600}}))
    return str(json.loads(answer)["status"]["token"])
