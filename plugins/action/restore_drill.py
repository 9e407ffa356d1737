"""See modules/restore_drill.py."""

from __future__ import annotations

import platform
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleUndefinedVariable
from ansible_collections.sprayguard.core.plugins.module_utils._backup.host_files import SNAPSHOTS
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import PARTS
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, choice
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.drill import contents, programs, report, sandbox
from ansible_collections.sprayguard.core.plugins.plugin_utils._downloads import ARCHITECTURES
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    def act(self) -> dict[str, Any]:
        path, key = choice.named_files(self)
        keys, found, started = age.identities(key, self._loader), report.Report(str(path)), time.time()
        try:
            self._drill(path, keys, found)
        except RefusalError as error:
            found.failures.append(str(error))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            found.failures.append(f"The manifest in {path} is damaged ({error!r:.80}). Use another backup.")
        target, document = f"{self.cluster.artifacts_dir}/{report.NAME}", found.document(started, time.time())
        self.tell(*found.summary(document["seconds"]))
        self.warn(*found.warnings)
        if not self._task.check_mode:
            write_report(target, document)
            self.tell(f"  The report is {target}")
        if found.failures:
            raise RefusalError("This backup is not proven.", *found.failures)
        return {"report": document}

    def _drill(self, path: Path, keys: list[Any], found: report.Report) -> None:
        manifest = archive.check(path, keys)
        found.note_backup(manifest, time.time())
        hosts = contents.read(path, keys, manifest)
        found.note_certificates(contents.check_certificates(hosts, time.time()))
        order = {"servers": contents.servers(hosts), "timeout": int(self.value("restore_timeout"))}
        sizes = {SNAPSHOTS[name]: manifest[part]["size"] for name, part in PARTS.items() if part in manifest}
        sandbox.require_memory(sum(sizes.values()), read("/proc/meminfo") or "")
        with tempfile.TemporaryDirectory(dir=constants.DEFAULT_LOCAL_TMP) as folder:
            paths = self._programs(manifest, Path(folder))
            found.programs = {name: programs.dotted(programs.version_of(path)) for name, path in paths.items()}
            order |= {"etcd": str(paths["etcd"]), "api_server": str(paths[API_SERVER])}
            found.note_answer(sandbox.run(path, keys, list(sizes), order))

    def _programs(self, manifest: Mapping[str, Any], folder: Path) -> dict[str, Path]:
        """Kubespray's variables, as they would be for the backup's versions on the controller's machine."""
        kubernetes = programs.dotted(max(map(programs.release, manifest["kube_versions"])))
        etcd = programs.dotted(programs.release(manifest["snapshot"]["version"]))
        view = self.settings
        machine = ARCHITECTURES.get(platform.machine(), platform.machine())
        view.raw.update(kube_version=kubernetes, etcd_version=etcd, image_arch=machine)

        def setting(name: str) -> str:
            try:
                return str(view[name] or "")
            except AnsibleUndefinedVariable:
                raise RefusalError(
                    f"{name} has no value for Kubernetes {kubernetes} with etcd {etcd}. Set it, or {programs.OWN}."
                ) from None

        wanted = {"etcd": etcd, API_SERVER: kubernetes}
        return {name: programs.obtain(name, version, folder, setting) for name, version in wanted.items()}
