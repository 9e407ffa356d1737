"""Checks the official Python client, which is imported only here and only when asked for."""

from __future__ import annotations

import importlib
import json
import logging
import logging.handlers
import re
import sys
import threading
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube.errors import from_status
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, KubectlError

OLDEST = (24, 2, 0)  # what kubernetes.core 5 supports
BREAK_TOKENS = ((36, 0, 0), (36, 0, 1))
_REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
_PATTERNS = (
    (Cause.EXPIRED_CERTIFICATE, r"certificate has expired|not yet valid"),
    (Cause.TLS, r"mismatch, certificate is not valid|doesn't match"),
    (Cause.WRONG_CA, r"local issuer|self.signed|signature failure"),
    (Cause.TLS, r"SSL"),
    (Cause.REFUSED, r"refused"),
    (Cause.SILENT, r"timed out"),
    (Cause.DROPPED, r"aborted|reset by peer|Disconnected"),
    (Cause.UNREACHABLE, r"Failed to establish|resolve|ProxyError"),
)


def installed_version() -> str:
    """Return the client's version, or raise if it is missing or known to be broken."""
    try:
        kubernetes = importlib.import_module("kubernetes")
        importlib.import_module("kubernetes.dynamic")
    except Exception as error:  # a broken install raises anything
        raise KubectlError(Cause.PYTHON_CLIENT, f"{sys.executable} cannot import kubernetes ({error})") from None
    version = str(getattr(kubernetes, "__version__", "0"))
    flaw = known_flaw(version)
    if flaw:
        raise KubectlError(Cause.PYTHON_CLIENT, f"{sys.executable} has kubernetes {version}, which {flaw}")
    return version


def known_flaw(version: str) -> str | None:
    release = tuple(int(number) for number in re.findall(r"\d+", version)[:3])
    if release < OLDEST:
        return f"is older than the {'.'.join(map(str, OLDEST))} that kubernetes.core needs"
    return "breaks token authentication" if release in BREAK_TOKENS else None


def who_am_i(kubeconfig: str, timeout: float, proxy: str | None = None) -> dict[str, Any]:
    """Return the `username` and `groups` that the server sees when this client uses this kubeconfig."""
    outcome: list[Any] = []

    def ask() -> None:
        try:
            outcome.append(_review(kubeconfig, timeout, proxy))
        except Exception as error:  # the client wraps some of its libraries' errors and not others
            outcome.append(_classify(error))

    # Only a thread bounds a credential plugin, which the client runs without a timeout.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(timeout)
    if not outcome:
        raise KubectlError(Cause.SILENT, f"no answer from it, or from a credential plugin, within {timeout:g} s")
    if isinstance(outcome[0], KubectlError):
        raise outcome[0]
    return dict(outcome[0])


def _review(kubeconfig: str, timeout: float, proxy: str | None) -> dict[str, Any]:
    kubernetes: Any = importlib.import_module("kubernetes")
    # Not Configuration(): old clients return a copy of the default, which under Mitogen is the last task's.
    configuration = type.__call__(kubernetes.client.Configuration)
    complaints = logging.handlers.BufferingHandler(capacity=100)
    complaints.setLevel(logging.ERROR)
    logging.getLogger().addHandler(complaints)
    try:
        kubernetes.config.load_kube_config(kubeconfig, client_configuration=configuration, persist_config=False)
    finally:
        logging.getLogger().removeHandler(complaints)
    if complaints.buffer:  # the client logs a failed plugin, and would carry on as nobody
        raise KubectlError(Cause.EXEC_PLUGIN, complaints.buffer[0].getMessage())
    configuration.proxy = proxy or configuration.proxy
    with kubernetes.client.ApiClient(configuration) as api:
        client = kubernetes.dynamic.DynamicClient(api, discoverer=lambda *_: None)
        path = f"/apis/{_REVIEW['apiVersion']}/selfsubjectreviews"
        response = client.request("POST", path, body=_REVIEW, serialize=False, _request_timeout=(timeout, timeout))
        try:
            return dict(json.loads(response.data)["status"]["userInfo"])
        except (ValueError, KeyError, TypeError):
            raise KubectlError(Cause.NOT_THE_API, "something else, such as a login page, answered") from None


def _classify(error: Exception) -> KubectlError:
    if isinstance(error, KubectlError):
        return error
    code = getattr(error, "status", None)
    if code:
        try:
            message = json.loads(getattr(error, "body", ""))["message"]
        except (ValueError, KeyError, TypeError):
            message = getattr(error, "reason", "")
        explained = from_status({"code": code, "message": message})
        return (
            explained if explained.cause is not Cause.BAD_REQUEST else KubectlError(Cause.NOT_THE_API, explained.detail)
        )
    text = f"{type(error).__name__}: {getattr(error, 'reason', None) or error}"
    fallback = Cause.KUBECONFIG if type(error).__name__ == "ConfigException" else Cause.PYTHON_CLIENT
    return KubectlError(next((cause for cause, pattern in _PATTERNS if re.search(pattern, text)), fallback), text)
