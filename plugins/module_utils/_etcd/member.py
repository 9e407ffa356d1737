"""One member of etcd, as jobs see it. `kinds` has the ways in which Kubespray runs one."""

from __future__ import annotations

import abc
import contextlib
import json
import os
import shutil
from typing import IO, Any, ClassVar, Iterator, Mapping, NamedTuple
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki.served import require_served

MAIN, EVENTS = "main", "events"  # the two clusters that Kubespray can set up
PORTS = {MAIN: 2379, EVENTS: 2383}


class Peer(NamedTuple):
    """How the other members know one."""

    name: str
    url: str
    listens: str  # URLs, with commas between them
    wal_dir: str

    @property
    def addresses(self) -> set[str]:
        return {urlsplit(url).hostname or "" for url in self.listens.split(",")} - {""}

    def entry(self, prefix: str) -> dict[str, str]:
        return {f"{prefix}_name": self.name, f"{prefix}_peer_url": self.url, f"{prefix}_wal_dir": self.wal_dir}


class EtcdMember(abc.ABC):
    """The paths hold on any host of the cluster, also on one that is only etcd's client."""

    is_pod: ClassVar[bool] = False  # it runs on the control planes, whatever the group etcd says
    is_native: ClassVar[bool] = False  # its program lies in bin_dir, and systemd decides its user

    def __init__(self, layout: NodeLayout, cluster: str = MAIN) -> None:
        self.layout, self.cluster, self.host = layout, cluster, Host(layout)
        self.data_dir = layout.etcd_data_dir if cluster == MAIN else layout.etcd_events_dir
        self.data = f"{self.data_dir}/member"
        self.database = f"{self.data}/snap/db"
        self._staged = f"{self.data_dir}/sprayguard-restore"

    @property
    def name(self) -> str:
        """Of its unit or its static pod."""
        return "etcd" if self.cluster == MAIN else "etcd-events"

    @property
    @abc.abstractmethod
    def settings_file(self) -> str: ...

    @property
    @abc.abstractmethod
    def files(self) -> list[str]:
        """What it needs to start, besides its data and a control plane's own files."""

    @property
    @abc.abstractmethod
    def certificates(self) -> Certificates: ...

    @property
    @abc.abstractmethod
    def log_command(self) -> str: ...

    @abc.abstractmethod
    def peer(self, settings: str) -> Peer:
        """From the text of its settings file."""

    @abc.abstractmethod
    def stop(self) -> None: ...

    @abc.abstractmethod
    def start(self) -> None:
        """Without waiting, since no member is up before a second one has started."""

    def restart(self) -> None:
        """It reads its trusted CAs only when it starts. This does not wait for it."""
        self.hand_over()
        self._restart()

    def _restart(self) -> None:
        self.stop()
        self.start()

    def hand_over(self) -> None:
        """If it leads. An election would stall every write for five seconds."""
        with contextlib.suppress(EtcdError):  # it is down, or alone
            etcdctl = self.etcdctl(5)
            status = json.loads(etcdctl.run("endpoint", "status", "--write-out=json"))[0]["Status"]
            own = status["header"]["member_id"]
            if status.get("leader") == own:
                members = json.loads(etcdctl.run("member", "list", "--write-out=json"))["members"]
                for heir in [item["ID"] for item in members if item["ID"] != own and not item.get("isLearner")][:1]:
                    etcdctl.run("move-leader", f"{heir:x}")

    def take_up_certificates(self) -> bool:
        """Return whether that took anything. etcd reads its files anew for each connection."""
        return False

    @property
    def loopback(self) -> str:
        return "127.0.0.1"

    @property
    def access(self) -> dict[str, Any]:
        """The arguments of Etcdctl."""
        tls = dict(zip(("cacert", "cert", "key"), (self.certificates.ca, *self.certificates.admin)))
        endpoint = f"https://{self.loopback}:{PORTS[self.cluster]}"
        given = {name: value for name, value in self.layout.etcd.items() if self.cluster == MAIN or name != "endpoint"}
        return {"bin_dir": self.layout.bin_dir, "endpoint": endpoint, "tls": tls, **given}

    def etcdctl(self, timeout: int = 20) -> Etcdctl:
        return Etcdctl(**self.access, timeout=timeout)

    def require_quorum(self) -> None:
        self.etcdctl().require_quorum()

    def require_all_healthy(self) -> None:
        """Every member of its cluster."""
        self.etcdctl(5).run("endpoint", "health", "--cluster")

    def require_spare(self, seconds: float) -> None:
        """Its cluster can do without it for a moment, or does so already."""
        try:
            self.require_quorum()
        except EtcdError:
            return
        try:
            persist(self.require_all_healthy, seconds)
        except EtcdError as error:
            raise EtcdError(
                f"another member of {self.name} is not healthy ({error}), so this one was left as it is. Mend that "
                "one, or take it out with remove_node.yml, and run this again"
            ) from None

    def require_served(self, certificate: str = "") -> None:
        tls = self.access["tls"]
        served = certificate or self.certificates.served
        require_served(self.access["endpoint"], served, tls["cacert"], (tls["cert"], tls["key"]))

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Its path and its figures. It is plain text, so it lies only beside the database, and only meanwhile."""
        folder = f"{self.data_dir}/sprayguard-snapshot"
        shutil.rmtree(folder, ignore_errors=True)
        os.mkdir(folder, 0o700)
        try:
            yield f"{folder}/snapshot.db", snapshots.save(self.etcdctl(), f"{folder}/snapshot.db")
        finally:
            shutil.rmtree(folder)

    def prepare_restore(self, snapshot: IO[bytes], flags: Mapping[str, str], bump: int) -> bool:
        """Make new data beside the old, while it still runs. Returns whether the revision could be moved on."""
        shutil.rmtree(self._staged, ignore_errors=True)
        os.makedirs(self.data_dir, mode=0o700, exist_ok=True)
        os.mkdir(self._staged, 0o700)
        path = f"{self._staged}/snapshot.db"
        try:
            with open(path, "wb") as file:
                shutil.copyfileobj(snapshot, file)
            is_bumped = snapshots.restore(self.layout.bin_dir, path, f"{self._staged}/new", flags, bump)
            os.unlink(path)
        except BaseException:
            shutil.rmtree(self._staged)
            raise
        return is_bumped

    def restore(self, aside: str) -> None:
        """Put the prepared data in place of the old, which is kept under the name `aside`. It must be stopped."""
        with contextlib.suppress(FileNotFoundError):
            os.rename(self.data, f"{self.data_dir}/{aside}")
        os.rename(f"{self._staged}/new/member", self.data)
        shutil.rmtree(self._staged)


class Certificates(NamedTuple):
    ca: str
    ca_key: str
    admin: tuple[str, str]  # a client certificate and its key
    served: str
    own: list[str]  # all that are this host's
    held: list[str]  # patterns of all that it may hold; Kubespray gives a member those of the others too
    client_name: str  # in the certificate that a worker's network plugin gets
    days: int = 0  # their life, unless that is Kubespray's certificates_duration
