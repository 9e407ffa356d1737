"""Whether a server presents the certificate that is in its file."""

from __future__ import annotations

import socket
import ssl
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import certificates


def require_served(url: str, path: str, ca: str, client: tuple[str, str] | None = None) -> None:
    address = urlsplit(url)
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(ca)
        if client:
            context.load_cert_chain(*client)
        with socket.create_connection((address.hostname, address.port or 443), timeout=5) as plain:  # noqa: SIM117
            with context.wrap_socket(plain, server_hostname=address.hostname) as secure:
                served = secure.getpeercert(binary_form=True)
    except OSError as error:
        raise NodeError(f"{url} serves no valid certificate: {error}") from None
    if [served] != certificates((read(path) or "").encode())[:1]:
        raise NodeError(f"{url} serves another certificate than {path}")
