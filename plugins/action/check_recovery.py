"""See modules/check_recovery.py."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        try:
            self._aim()
            with self.deadline(self.patience + 60):
                return {"msg": self._check(self.name, self.host)}
        except (AnsibleError, OSError) as error:
            raise RefusalError(f"{self.name}, the first etcd member, cannot be checked: {error}") from None

    def _check(self, name: str, host: HostView) -> str:
        member = kinds.member(self.layout)
        if member.is_pod:
            return "Kubespray leaves etcd alone when kubeadm manages it."
        try:
            endpoints = host["etcd_access_addresses"]
        except AnsibleUndefinedVariable:
            raise RefusalError(
                "Kubespray's recovery needs the address of every host in the group etcd, and the fact cache lacks "
                "some. Take dead hosts out of that group, run `ansible-playbook kubernetes_sigs.kubespray.facts "
                "--limit etcd,kube_control_plane` with this inventory, and run this again."
            ) from None
        etcdctl = Etcdctl(**{**member.access, "endpoint": endpoints}).command
        # Given input, ssh opens no terminal, which would merge the two streams that the quorum is read from.
        health = self._low_level_execute_command(shlex.join([*etcdctl, "endpoint", "health"]), in_data=b"\n")
        if rules.has_quorum(name, health["stdout"], health["stderr"]):
            return "etcd has a quorum, so nothing will be restored."
        usage = self._low_level_execute_command(shlex.join([etcdctl[0], "snapshot", "restore", "--help"]))
        rules.check_restore_command(name, member.data_dir, usage["stdout"] + usage["stderr"])
        if "etcd_snapshot" in host.raw:
            found = self._find_needle("files", host["etcd_snapshot"])
            rules.check_snapshot(Path(self._loader.get_real_file(found)))
        return "etcd has lost its quorum, and can be restored from a snapshot."
