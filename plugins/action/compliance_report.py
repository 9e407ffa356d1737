"""Judges the scans; prints and stores the reports. See modules/compliance_report.py."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import (
    attestations,
    catalog,
    formats,
    history,
    installed,
    pack,
    verdict,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.gathered import Gathered
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.supported import (
    collection_version,
    kubespray_folder,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Addon, Profile, is_true
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report

OPTIONS = {
    "cluster": {"type": "str", "required": True},
    "roles": {"type": "dict", "required": True},
    "host_etcd": {"type": "bool", "required": True},
    "folder": {"type": "path", "required": True},
    "attestations": {"type": "str", "default": ""},
    "fail_on": {"type": "str", "choices": ["scored", "all"], "default": "scored"},
}
ROOT = Path(__file__).parents[2]
# The profile's list of add-ons lacks it, as it labels its own namespace.
METALLB = Addon("metallb_enabled", "metallb_namespace", "metallb-system", "privileged")


class ActionModule(Action):
    _VALID_ARGS = frozenset(OPTIONS)

    def act(self) -> dict[str, Any]:
        __, options = self.validate_argument_spec(OPTIONS)
        found, folder, now = self._gather(options), Path(options["folder"]), datetime.datetime.now(datetime.UTC)
        controls = catalog.read(found.archive) if found.archive else []
        attested = attestations.read(options["attestations"])
        report = verdict.document(options["cluster"], controls, found.nodes, now, attested, options["fail_on"])
        others, files = pack.other_reports(folder)
        report = verdict.printable(
            report | {"identity": found.identity, "versions": self._versions(found), "reports": others}
        )
        report["changes"] = verdict.printable(history.since(folder / "compliance.json", report))
        self._display.display(formats.screen(report))
        template = Path(self._find_needle("templates", "report.html.j2")).read_text(encoding="utf-8")
        own = {f"compliance.{suffix}": text for suffix, text in formats.every(report, template).items()}
        archive = pack.path_for(folder, report)
        write_report(str(archive), pack.build(archive.stem, report, own | files, found.nodes))
        for name, text in own.items():
            write_report(str(folder / name), text)
        self.tell(f"The report is {folder}/compliance.html", f"The evidence pack is {archive}")
        message = f"{formats.headline(report)}. See {folder}/compliance.html"
        return {"failed": report["verdict"] != "passed", "msg": message}

    def _gather(self, options: Mapping[str, Any]) -> Gathered:
        limit = set(self.variables["ansible_play_hosts_all"])
        found = Gathered(
            [Node(name, roles, host_etcd=options["host_etcd"]) for name, roles in options["roles"].items()]
        )
        for node in found.nodes:
            if node.name in limit:
                found.take(node, self.variables["hostvars"][node.name])
            else:
                node.error = "--limit leaves it out"
        if found.lists:
            has_firewall = is_true(self.settings.get("kube_router_run_firewall", True))
            found.decide(self._installed(), has_router_firewall=has_firewall)
        else:
            found.decide(installed.Installed({}, ()), has_router_firewall=False)
        return found

    def _installed(self) -> installed.Installed:
        view = self.settings
        profile = Profile.parse((ROOT / "roles/hardening_profile/files/controls.yml").read_text(encoding="utf-8"))
        namespaces = {"kube-system", *(addon.place(view.get) for addon in (*profile.addons, METALLB))} - {""}
        images = installed.images(view.raw["downloads"], view["kubeadm_image_repo"], view.templar.template)
        return installed.Installed(images, namespaces)

    def _versions(self, found: Gathered) -> dict[str, str | None]:
        scanners = sorted({node.scan["version"] for node in found.nodes if node.scan})
        return {
            "kubernetes": found.lists.get("version"),
            "kube_bench": ", ".join(scanners) or None,
            "sprayguard": collection_version(ROOT) or None,
            "kubespray": collection_version(kubespray_folder()) or None,
            "ansible": self.variables["ansible_version"]["full"],
        }
