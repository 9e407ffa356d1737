"""The one way to run kubectl: an explicit kubeconfig, a hard deadline, bounded retries, and nothing left on disk.

kubectl = Kubectl(find_kubectl(bin_dir), "/etc/kubernetes/admin.conf", timeout=20, server="https://10.0.0.2:6443")
try:
    kubectl.raw("/readyz")
    nodes = kubectl.items("/api/v1/nodes")
    kubectl.run("delete", "secret", "old", "--namespace=kube-system", "--ignore-not-found")
except KubectlError as error:
    error.cause is Cause.REFUSED, str(error)
"""

from __future__ import annotations

import contextlib
import copy
import json
import math
import os
import shutil
import sys
import tempfile
import time
from typing import IO, Any, Callable, Iterator, Mapping, Sequence, TypeVar
from urllib.parse import urlencode

from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import (
    DIRECT,
    OverdueError,
    StartError,
    call,
)
from ansible_collections.sprayguard.core.plugins.module_utils._kube.errors import (
    NO_SERVER_SCHEME,
    PASSING,
    Cause,
    KubectlError,
    classify,
)
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

__all__ = ["Cause", "Kubectl", "KubectlError", "find_kubectl"]

Digest = TypeVar("Digest")
PAGE_SIZE = 500
_FIRST_PAUSE = 0.5
_KUBESPRAY_BIN_DIRS = ("/usr/local/bin", "/opt/bin")
_FOREIGN_SETTINGS = ("KUBECONFIG", "KUBERNETES_SERVICE_", "KUBECTL_", "POD_NAMESPACE")


def find_kubectl(*folders: str | None) -> str:
    """Look in `folders`, beside the running interpreter, on PATH, then where Kubespray installs by default."""
    places = [*folders, os.path.dirname(sys.executable or ""), *os.get_exec_path(), *_KUBESPRAY_BIN_DIRS]
    path = os.pathsep.join(dict.fromkeys(place for place in places if place))
    found = shutil.which("kubectl", path=path)
    if not found:
        raise KubectlError(Cause.NO_KUBECTL, f"there is none in {path}")
    return found


class Kubectl:
    """Calls that share one deadline, `timeout` seconds from now. Every failure is a `KubectlError`.

    `kubeconfig` is a path, a list of paths as in KUBECONFIG, or the content as a mapping, which stays in memory.
    `server` replaces the kubeconfig's address; TLS is still verified. A passing fault gets `attempts` tries in all.
    The environment's proxy counts only with `proxied`: a node reaches its own cluster directly.
    """

    def __init__(
        self,
        binary: str,
        kubeconfig: str | Mapping[str, Any],
        *,
        timeout: float,
        server: str | None = None,
        context: str | None = None,
        attempts: int = 3,
        flags: Sequence[str] = (),
        proxied: bool = False,
    ) -> None:
        self.binary = binary
        self.kubeconfig = kubeconfig
        self.timeout = timeout
        self.deadline = time.monotonic() + timeout
        self.attempts = attempts
        self.flags = [f"--{name}={value}" for name, value in (("server", server), ("context", context)) if value]
        self.flags += flags
        self.proxied = proxied

    @classmethod
    def of_node(cls, layout: NodeLayout, server: str, timeout: float = 10, user: str = "admin") -> Kubectl:
        """A control plane's own, for one try at one API server."""
        return cls(layout.program("kubectl"), layout.kubeconfig(user), server=server, timeout=timeout, attempts=1)

    def afresh(self) -> Kubectl:
        """The same, with the whole timeout from now on."""
        other = copy.copy(self)
        other.deadline = time.monotonic() + self.timeout
        return other

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    def run(self, *args: str, stdin: str | None = None, attempts: int | None = None) -> str:
        """Return standard output. Give `attempts=1` to a command that is not safe to repeat."""
        earlier: list[KubectlError] = []
        retries, pause = (attempts or self.attempts) - 1, _FIRST_PAUSE
        while True:
            try:
                return self._run_once(args, stdin)
            except KubectlError as error:
                if earlier and self.remaining <= 0:
                    raise earlier[-1] from None  # a retry that the deadline cut short says less than this
                if error.cause not in PASSING or retries <= 0 or self.remaining <= pause:
                    raise
                earlier.append(error)
            time.sleep(pause)
            retries, pause = retries - 1, pause * 2

    def json(self, *args: str) -> dict[str, Any]:
        """Run a command that prints one JSON object; the caller gives `--output=json`."""
        output = self.run(*args)
        with contextlib.suppress(ValueError):
            document = json.loads(output)
            if isinstance(document, dict):
                return document
        what = "an HTML page, such as a login page," if output.lstrip().startswith("<") else "something else"
        raise KubectlError(Cause.NOT_THE_API, f"{what} came in place of a JSON object")

    def raw(self, path: str) -> str:
        """GET a path in one request, without discovery. Any body counts, so compare it with what you expect."""
        return self.run("get", f"--raw={path}")

    def get(self, path: str) -> dict[str, Any]:
        """GET one API object. If the API server says that it does not exist, the cause is NOT_FOUND."""
        document = self.json("get", f"--raw={path}")
        if not isinstance(document.get("kind"), str) or document["kind"] == "Status":
            raise KubectlError(Cause.NOT_THE_API, f"{path} gave JSON that is no Kubernetes object")
        return document

    def page(self, path: str) -> dict[str, Any]:
        page = self.get(path)
        if "items" not in page:
            raise KubectlError(Cause.NOT_THE_API, f"{path.partition('?')[0]} gave a {page['kind']}, not a list")
        return page

    def items(self, path: str, **query: str) -> list[dict[str, Any]]:
        """GET every page of a list, with `query` such as `labelSelector=`. An expired list is read anew."""
        return self.digests(path, dict, query)

    def digests(self, path: str, cut: Callable[[dict[str, Any]], Digest], query: Mapping[str, str]) -> list[Digest]:
        """As `items`, with only one page of whole objects in memory."""
        for __ in range(self.attempts - 1):
            try:
                return self._pages(path, cut, query)
            except KubectlError as error:
                if error.cause is not Cause.GONE:
                    raise
        return self._pages(path, cut, query)

    def _pages(self, path: str, cut: Callable[[dict[str, Any]], Digest], query: Mapping[str, str]) -> list[Digest]:
        items: list[Digest] = []
        parameters = {"limit": str(PAGE_SIZE), **{name: value for name, value in query.items() if value}}
        while True:
            page = self.page(f"{path}?{urlencode(parameters)}")
            items += map(cut, page["items"] or [])
            parameters["continue"] = (page.get("metadata") or {}).get("continue") or ""
            if not parameters["continue"]:
                return items

    def _run_once(self, args: Sequence[str], stdin: str | None) -> str:
        allowed = self.remaining
        if allowed <= 0:
            raise KubectlError(Cause.SILENT, "the time was used up before this request")
        # The request timeout ends a kubectl whose parent was killed. Nothing can be cached below /dev/null.
        flags = [f"--request-timeout={math.ceil(allowed)}s", f"--cache-dir={os.devnull}", "-v=4", *self.flags]
        with _as_paths(self.kubeconfig) as (paths, descriptors):
            environment = {**_environment(paths), **({} if self.proxied else DIRECT)}
            try:
                ended = call([self.binary, *flags, *args], allowed, stdin or "", env=environment, pass_fds=descriptors)
            except StartError as error:
                raise KubectlError(Cause.NO_KUBECTL, str(error)) from None
            except OverdueError:
                raise KubectlError(Cause.SILENT, f"no complete answer within {allowed:.1f} s") from None
        if ended.status == 0:
            return ended.output
        if ended.output.startswith("Please enter Username"):
            raise KubectlError(Cause.KUBECONFIG, "its user has no credentials")
        raise classify(ended.errors or f"exit status {ended.status}")


def _environment(kubeconfig: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN_SETTINGS)}
    # KUBERNETES_MASTER replaces kubectl's last resort, localhost:8080, by an address that cannot be dialled.
    return {**inherited, "KUBECONFIG": kubeconfig, "KUBERC": "off", "KUBERNETES_MASTER": f"{NO_SERVER_SCHEME}://none"}


@contextlib.contextmanager
def _as_paths(kubeconfig: str | Mapping[str, Any]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield a value for KUBECONFIG, and the descriptors that kubectl must inherit to read it."""
    if isinstance(kubeconfig, str):
        _require_readable([path for path in kubeconfig.split(os.pathsep) if path])
        yield kubeconfig, ()
        return
    with _nameless_file() as file:
        file.write(json.dumps(dict(kubeconfig)).encode())
        file.seek(0)
        yield f"/dev/fd/{file.fileno()}", (file.fileno(),)


def _nameless_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("kubeconfig"), "w+b")
    return tempfile.TemporaryFile()


def _require_readable(paths: Sequence[str]) -> None:
    """kubectl skips a missing file in silence. As there, a list may have gaps, but one file must exist."""
    missing = []
    for path in paths:
        try:
            open(path, "rb").close()
        except FileNotFoundError:
            missing.append(path)
        except OSError as error:
            raise KubectlError(Cause.KUBECONFIG, f"{path}: {error.strerror}") from None
    if len(missing) == len(paths):
        raise KubectlError(Cause.KUBECONFIG, f"{' and '.join(missing) or 'it'} does not exist on this host")
