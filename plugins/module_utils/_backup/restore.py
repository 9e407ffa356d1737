"""The steps of a restore on one host. Every host ends a step before any begins the next, and each can be repeated."""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import shutil
import time
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, restore_record, spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.manifests import COMPONENTS, mounting
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import step
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import KUBELET, STEADY_SECONDS


class Restore:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self.params, self.host = params, params["entry"]
        self.data = os.path.join(self.host["etcd_data_dir"], "member")
        self.staged = os.path.join(self.host["etcd_data_dir"], "sprayguard-restore")
        self.aside = f"before-restore-{params['attempt']}"
        self.units = ["etcd"] * self.host["is_etcd"] + [KUBELET] * self.host["is_control_plane"]
        self.warnings: list[str] = []

    def _record(self, stage: str) -> None:
        restore_record.write(self.params["config_dir"], self.params["backup"], self.params["attempt"], stage)

    def prepare(self) -> None:
        """Make the member's new data beside the old, while everything still runs."""
        shutil.rmtree(self.staged, ignore_errors=True)
        os.makedirs(self.host["etcd_data_dir"], mode=0o700, exist_ok=True)
        os.mkdir(self.staged, 0o700)
        snapshot = os.path.join(self.staged, "snapshot.db")
        flags = {
            "name": self.host["etcd_name"],
            "initial-advertise-peer-urls": self.host["etcd_peer_url"],
            "initial-cluster": self.params["cluster"],
            # A new one, so that no member with other data is taken for a peer.
            "initial-cluster-token": f"sprayguard-{self.params['attempt']}",
        }
        try:
            with spool.reading(self.params["spool"], self.params["secret"]) as tar, open(snapshot, "wb") as file:
                for member in tar:
                    shutil.copyfileobj(tar.extractfile(member), file, spool.BLOCK)  # type: ignore[arg-type]
            if not snapshots.restore(
                self.params["bin_dir"], snapshot, f"{self.staged}/new", flags, self.params["bump"]
            ):
                self.warnings.append("This etcd cannot move its revision on. Restart every pod that watches the API.")
            os.unlink(snapshot)
        except BaseException:
            shutil.rmtree(self.staged)
            raise

    def stop(self) -> None:
        """The kubelet's other pods keep running."""
        self._record(restore_record.STOPPED)
        if self.host["is_control_plane"]:
            _stop_unit(KUBELET)
            kubeconfigs = glob.glob(f"{glob.escape(self.params['config_dir'])}/*.conf")
            for name in (*COMPONENTS, *mounting(self.params["manifest_dir"], kubeconfigs)):
                step.components(self.params).stop(name)
        if self.host["is_etcd"]:
            _stop_unit("etcd")

    def place(self) -> None:
        roots = self.host["roots"]
        host_files.set_aside(
            roots, self.host["skipped"], os.path.join(self.params["config_dir"], "sprayguard", self.aside)
        )
        with spool.reading(self.params["spool"], self.params["secret"]) as tar:
            host_files.unpack(tar, self.params["host"])
        if shutil.which("restorecon"):
            run("restorecon", "-R", "-i", *roots)
        if self.host["is_etcd"]:
            with contextlib.suppress(FileNotFoundError):
                os.rename(self.data, os.path.join(self.host["etcd_data_dir"], self.aside))
            os.rename(f"{self.staged}/new/member", self.data)
            shutil.rmtree(self.staged)
        os.sync()

    def start(self) -> None:
        """Without waiting, since no member is up before a second one has started."""
        self._record(restore_record.STARTED)
        run("systemctl", "daemon-reload")
        run("systemctl", "enable", *self.units)
        run("systemctl", "start", "--no-block", *self.units)

    def wait(self) -> None:
        deadline = time.monotonic() + self.params["timeout"]
        if self.host["is_etcd"]:
            persist(Etcdctl(**self.params["etcd"]).require_quorum, self.params["timeout"])
        if not self.host["is_control_plane"]:
            return
        components = step.components(self.params)
        try:
            check = functools.partial(components.require_up, COMPONENTS, 0)
            persist(check, deadline - time.monotonic(), STEADY_SECONDS)
        except NodeError as error:
            raise NodeError(
                f"{error}. {components.last_words(COMPONENTS[0]) or components.last_words(KUBELET)}"
            ) from None

    def finish(self) -> None:
        put(restore_record.path(self.params["config_dir"]), None)


def _stop_unit(name: str) -> None:
    """A wiped host may not know the unit."""
    if run("systemctl", "show", "--property=ActiveState", "--value", name).strip() not in ("inactive", "failed"):
        run("systemctl", "stop", name)
