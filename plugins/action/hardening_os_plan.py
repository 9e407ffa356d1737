"""See modules/hardening_os_plan.py."""

from __future__ import annotations

from typing import Any

from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._baseline import overrides, sshd
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import host_system, supported
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

PASSWORDS = ("ansible_password", "ansible_ssh_pass", "ansible_ssh_password")
BASTION = "bastion"  # Kubespray knows it by this name


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        if fault := supported.devsec_fault():
            raise RefusalError(fault)
        if not self._connection.transport.endswith("ssh"):
            raise RefusalError(
                f"{self.name} is not reached over SSH, so no new login could be proven. Nothing was changed. Set "
                "hardening_os: false for this host."
            )
        commands = {**sshd.COMMANDS, **host_system.commands("", "''")}
        try:
            answers = Survey.taken(self.name, Questions({}, {}, commands=commands), self.shell).files
        except (ValueError, RefusalError) as error:
            raise RefusalError(
                f"{self.name} could not be read as root: {error} Nothing was changed. Let Ansible's user use sudo "
                "there, or set hardening_os: false for this host."
            ) from None
        system, is_jump = host_system.System.parse(answers), self._is_jump()
        host = overrides.Host(
            self.name,
            self.host,
            sshd.Server.parse({name: answers[name] for name in sshd.COMMANDS}),
            f"{system.id} {system.variant}".strip() if system.is_read_only else system.id,
            is_node=self.name in self.cluster.nodes,
            is_jump=is_jump,
            has_password=bool(self._play_context.password) or any(name in self.host.raw for name in PASSWORDS),
            uses_su=self.host.get("ansible_become_method", self._task.become_method) == "su",
        )
        behind = [name for name in self.cluster.hosts if name != self.name and is_jump]
        found = {"variables": overrides.overrides(host), "behind": behind[:1], "sysctls": self._sysctls()}
        return {**wrap_var(found), "_ansible_no_log": True}

    def _sysctls(self) -> list[str]:
        role = f"{supported.collection_folder('devsec.hardening')}/roles/os_hardening"
        usual = self._loader.load_from_file(f"{role}/defaults/main.yml")["sysctl_config"]
        return [*self.host.get("sysctl_config", usual), *self.host.get("sysctl_overwrite", {})]

    def _is_jump(self) -> bool:
        """A node may be the bastion too, under its own name."""
        hosts = self.variables["hostvars"]
        if self.name in (BASTION, *self.cluster.members(BASTION)):
            return True
        return BASTION in hosts and hosts[BASTION].get("ansible_host") == self.host.get("ansible_host", self.name)
