"""Why a kubectl call failed. Import these names from `kubectl`."""

from __future__ import annotations

import enum
import json
import re
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError


class Cause(str, enum.Enum):
    NO_KUBECTL = "no_kubectl"
    KUBECONFIG = "bad_kubeconfig"
    ENVIRONMENT = "environment"
    PYTHON_CLIENT = "python_client"
    EXEC_PLUGIN = "exec_plugin"
    REFUSED = "refused"
    UNREACHABLE = "unreachable"
    SILENT = "silent"
    DROPPED = "dropped"
    WRONG_CA = "wrong_ca"
    EXPIRED_CERTIFICATE = "expired_certificate"
    TLS = "tls"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"  # only when the API server's own Status names the object
    BAD_REQUEST = "bad_request"
    GONE = "gone"
    THROTTLED = "throttled"
    SERVER_ERROR = "server_error"
    NOT_THE_API = "not_the_api"
    UNKNOWN_KIND = "unknown_kind"
    AGGREGATED_API_DOWN = "aggregated_api_down"
    BAD_SELECTOR = "bad_selector"
    WAIT_EXPIRED = "wait_expired"
    WRONG_COUNT = "wrong_count"
    OTHER = "other"


PASSING = frozenset(
    {Cause.REFUSED, Cause.UNREACHABLE, Cause.SILENT, Cause.DROPPED, Cause.THROTTLED, Cause.SERVER_ERROR}
)

_ADVICE = {
    Cause.NO_KUBECTL: ("kubectl cannot be run", "Install it, or give its folder."),
    Cause.KUBECONFIG: ("The kubeconfig is unusable", "Correct it, or name another kubeconfig or context."),
    Cause.ENVIRONMENT: ("An environment variable competes with the kubeconfig", "Unset it."),
    Cause.PYTHON_CLIENT: (
        "The Python client is unusable",
        "Run `pip install --upgrade kubernetes` for that interpreter, or execute the tasks on the controller.",
    ),
    Cause.EXEC_PLUGIN: ("The kubeconfig's credential plugin failed", "Run it by hand as this user on this host."),
    Cause.REFUSED: ("The connection was refused", "Check that the API server runs at that address."),
    Cause.UNREACHABLE: ("The server cannot be reached", "Check its name, the route and any proxy."),
    Cause.SILENT: ("The server did not answer in time", "Check firewalls, the load balancer and the server's load."),
    Cause.DROPPED: ("The connection was dropped", "Check the load balancer and its backends."),
    Cause.WRONG_CA: ("The kubeconfig trusts the wrong CA", "Use this cluster's kubeconfig."),
    Cause.EXPIRED_CERTIFICATE: ("A certificate has expired or is not yet valid", "Renew it, or correct the clock."),
    Cause.TLS: ("TLS failed", "Check that the address is the API server's, and is named in its certificate."),
    Cause.UNAUTHORIZED: ("The credentials were rejected (401)", "Use current credentials of this cluster."),
    Cause.FORBIDDEN: ("Access is forbidden (403)", "Grant this identity the right, or use another."),
    Cause.NOT_FOUND: ("The API server has no such object", "Check its name and namespace."),
    Cause.BAD_REQUEST: ("The request is invalid", "Correct the arguments."),
    Cause.GONE: ("The list expired while it was read (410)", "Try again, or narrow the query."),
    Cause.THROTTLED: ("The server is shedding load (429)", "Try again later."),
    Cause.SERVER_ERROR: ("The server failed (5xx)", "Check the API server's log, etcd and any load balancer."),
    Cause.NOT_THE_API: ("The answer is not the Kubernetes API's", "Check the address, and any proxy or login page."),
    Cause.UNKNOWN_KIND: ("The API server does not know this kind", "Check kind and api_version, or install the CRD."),
    Cause.AGGREGATED_API_DOWN: ("The aggregated API is down", "See `kubectl get apiservices`."),
    Cause.BAD_SELECTOR: ("The selector is invalid", "Correct it."),
    Cause.WAIT_EXPIRED: ("The wait expired", "Inspect the objects, or wait longer."),
    Cause.WRONG_COUNT: ("The number of objects is not the expected one", "Check the namespace and the selectors."),
    Cause.OTHER: ("kubectl failed", ""),
}

# The first match wins. These are the words of Go's own libraries and client-go, which are not translated.
_PATTERNS = (
    (Cause.EXEC_PLUGIN, r"getting credentials:|exec plugin"),
    (Cause.EXPIRED_CERTIFICATE, r"certificate has expired|tls: expired certificate"),
    (Cause.WRONG_CA, r"signed by unknown authority|certificate is not trusted"),
    (
        Cause.KUBECONFIG,
        r"error loading config file|invalid configuration|error in configuration|context was not found"
        r"|context \S+ does not exist|no server found|unable to (read|load) (client|root|cert)"
        r"|tls: failed to (find|parse)"
        r"|private key does not match|current-context must exist|cannot locate context|root certificates file",
    ),
    (Cause.REFUSED, r"connection refused|was refused"),
    (Cause.SILENT, r"deadline exceeded|Client\.Timeout|i/o timeout|handshake timeout|request canceled"),
    (Cause.UNREACHABLE, r"no route to host|network is unreachable|no such host|dial tcp|proxyconnect"),
    (Cause.TLS, r"x509:|tls:|HTTP response to HTTPS client"),
    (Cause.DROPPED, r"\bEOF\b|connection reset|broken pipe|GOAWAY|stream error|connection lost|closed (idle|network)"),
    (Cause.UNAUTHORIZED, r"must be logged in|provide credentials"),
    (Cause.UNKNOWN_KIND, r"doesn't have a resource type|no matches for kind"),
    (
        Cause.NOT_THE_API,
        r"invalid character '|couldn't get version/kind|serializer for|malformed HTTP|after 10 redirects",
    ),
)
_BY_STATUS = {401: Cause.UNAUTHORIZED, 403: Cause.FORBIDDEN, 410: Cause.GONE, 429: Cause.THROTTLED}
_LOG_LINE = re.compile(r"[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ ")
_STATUS_OBJECT = re.compile(r"server response object: (?:%s)?\[(\{$.*?^\})\]$", re.DOTALL | re.MULTILINE)
NO_SERVER_SCHEME = "no-server-configured"


class KubectlError(NodeError):
    """`str()` gives cause, detail and remedy on one printable line. `status` is the HTTP status, if one came.

    `server_message` is the server's text in full, for parsing (a failed /readyz lists its checks there).
    """

    def __init__(self, cause: Cause, detail: str, status: int | None = None, server_message: str = "") -> None:
        super().__init__(cause, detail, status)
        self.cause = cause
        self.detail = printable(detail)
        self.status = status
        self.server_message = server_message

    def __str__(self) -> str:
        summary, remedy = _ADVICE[self.cause]
        return f"{summary}: {self.detail.rstrip('.?')}. {remedy}".strip()


def printable(text: str, limit: int = 1200) -> str:
    """Put text from a server on one bounded line, without terminal escapes or a password in a URL."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    line = re.sub(r"://[^/@ ]+@", "://", line)
    return line if len(line) <= limit else line[:limit] + " [cut]"


def classify(stderr: str) -> KubectlError:
    """Explain the standard error of a failed `kubectl -v=4`, the level at which it logs the server's Status."""
    found = _STATUS_OBJECT.findall(stderr)
    if found:
        try:
            return from_status(json.loads(found[-1]))
        except ValueError:
            pass
    if NO_SERVER_SCHEME in stderr:
        return KubectlError(Cause.KUBECONFIG, "it has no current context, or that context's cluster has no server")
    lines = _STATUS_OBJECT.sub("", stderr).splitlines()
    message = " ".join(line for line in lines if not _LOG_LINE.match(line)).strip() or " ".join(lines[-1:])
    cause = next((cause for cause, pattern in _PATTERNS if re.search(pattern, message, re.IGNORECASE)), Cause.OTHER)
    if cause is Cause.KUBECONFIG:
        # The decoder quotes the value that it stumbled over, which may be a credential.
        message = re.sub(
            r"(error loading config file \"[^\"]*\"): (?!open |read |yaml: line).*", r"\1: malformed", message
        )
    return KubectlError(cause, message)


def from_status(status: dict[str, Any]) -> KubectlError:
    """Explain an HTTP error, given as a Kubernetes Status."""
    code = int(status.get("code") or 0)
    details = status.get("details") or {}
    # client-go makes up a Status, marked like this, for an answer that carried none.
    made_up = any(cause.get("reason") == "UnexpectedServerResponse" for cause in details.get("causes") or [])
    if code in _BY_STATUS:
        cause = _BY_STATUS[code]
    elif code >= 500:
        cause = Cause.SERVER_ERROR
    elif made_up or (code == 404 and not details.get("name")):
        cause = Cause.NOT_THE_API
    else:
        cause = Cause.NOT_FOUND if code == 404 else Cause.BAD_REQUEST
    origin = " without an API Status" if made_up else ""
    return KubectlError(
        cause, f"HTTP {code}{origin}: {status.get('message', '')}", code, str(status.get("message", ""))
    )
