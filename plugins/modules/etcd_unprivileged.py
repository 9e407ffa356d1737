# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_unprivileged
short_description: Make this host's etcd run as the user etcd
description:
  - Internal to the role C(sprayguard.core.hardening_nodes). Run it on one member at a time.
  - Adds a systemd drop-in to each of Kubespray's etcd units, and restarts the member only while all are healthy.
  - If the member does not come back, the drop-in is taken away again.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  script: {description: The text of the script that prepares each start., type: str, required: true}
  member: {description: The host's name in the inventory., type: str, required: true}
  cert_dir: {description: Kubespray's C(etcd_cert_dir)., type: path, required: true}
  bin_dir: {description: Kubespray's C(bin_dir)., type: path, required: true}
  root: {description: The folder that holds C(etc) and C(run)., type: path, default: /}
  timeout: {description: Seconds to wait for etcd to be healthy., type: int, default: 90}
attributes:
  check_mode: {description: Tells which units it would restart., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Run etcd as its own user
  sprayguard.core.etcd_unprivileged:
    script: "{{ lookup('ansible.builtin.file', 'etcd-prepare.sh', rstrip=false) }}"
    member: "{{ inventory_hostname }}"
    cert_dir: /etc/ssl/etcd/ssl
    bin_dir: /usr/local/bin
  throttle: 1
"""

RETURN = r"""
restarted: {description: The units that were restarted., type: list, elements: str, returned: success}
"""

import contextlib
import os
import pwd
import time

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.drop_in import DropIn
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import differs, write_file

PORTS = {"etcd": 2379, "etcd-events": 2383}


class Member:
    def __init__(self, module: AnsibleModule, unit: str) -> None:
        self.module, self.unit = module, unit
        self.drop_in = DropIn(module.params["root"], unit)
        self.files = {path: text.encode() for path, text in self.drop_in.files(module.params["script"]).items()}

    def user_id(self) -> int | None:
        """Of the running process, if there is one."""
        output = self.module.run_command(["systemctl", "show", "--property=MainPID", self.unit], check_rc=True)[1]
        with contextlib.suppress(FileNotFoundError):
            return os.stat(f"/proc/{output.strip().partition('=')[2] or 0}").st_uid
        return None

    def health_fault(self) -> str:
        params = self.module.params
        admin = f"{params['cert_dir']}/admin-{params['member']}"
        command = [f"{params['bin_dir']}/etcdctl", "endpoint", "health", "--cluster"]
        # As variables, since etcdctl refuses a flag that the environment also sets.
        environment = {
            "ETCDCTL_ENDPOINTS": f"https://127.0.0.1:{PORTS[self.unit]}",
            "ETCDCTL_CACERT": f"{params['cert_dir']}/ca.pem",
            "ETCDCTL_CERT": f"{admin}.pem",
            "ETCDCTL_KEY": f"{admin}-key.pem",
            "NO_PROXY": "*",
        }
        deadline = time.monotonic() + params["timeout"]
        while True:
            code, __, errors = self.module.run_command(command, environ_update=environment)
            if code == 0:
                return ""
            if time.monotonic() >= deadline:
                return "; ".join(line for line in errors.splitlines() if not line.startswith("{")) or "no answer"
            time.sleep(1)

    def restart(self) -> str:
        self.module.run_command(["systemctl", "daemon-reload"], check_rc=True)
        code, __, errors = self.module.run_command(["systemctl", "restart", self.unit])
        return (errors.strip() or "systemctl failed") if code else self.health_fault()

    def write(self) -> None:
        os.makedirs(self.drop_in.folder, mode=0o755, exist_ok=True)
        for path, content in self.files.items():
            write_file(path, content, 0o644)
            self.module.set_context_if_different(path, self.module.selinux_default_context(path), False)

    def switch(self) -> None:
        fault = self.health_fault()
        if fault:
            self.module.fail_json(
                msg=f"{self.unit} was left as it is, since a restart could cost its quorum: {fault}. "
                "Bring every member back, then run this playbook again."
            )
        self.write()
        fault = self.restart()
        if fault:
            os.unlink(self.drop_in.path)
            again = self.restart()
            outcome = f"As root it is unhealthy too: {again}." if again else "It runs as root again."
            self.module.fail_json(
                msg=f"{self.unit} did not come up as the user etcd: {fault}. {outcome} "
                f"See `journalctl -u {self.unit}`, and check that this user can reach the data folder, "
                "or set hardening_nodes_etcd_unprivileged: false."
            )


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "script": {"type": "str", "required": True},
            "member": {"type": "str", "required": True},
            "cert_dir": {"type": "path", "required": True},
            "bin_dir": {"type": "path", "required": True},
            "root": {"type": "path", "default": "/"},
            "timeout": {"type": "int", "default": 90},
        },
        supports_check_mode=True,
    )
    restarted, renewed = [], False
    for member in (Member(module, unit) for unit in PORTS):
        if not os.path.exists(member.drop_in.service):
            continue
        try:
            wanted = pwd.getpwnam("etcd").pw_uid
        except KeyError:
            module.fail_json(msg="This host has no user etcd. Create it and its group, then run this playbook again.")
        if member.user_id() != wanted or any(differs(*file, 0o644) for file in member.files.items()):
            restarted.append(member.unit)
            if not module.check_mode:
                member.switch()
        elif not module.check_mode:
            renewed |= bool(module.run_command(member.drop_in.refresh_command, check_rc=True)[1])
    module.exit_json(changed=bool(restarted) or renewed, restarted=restarted)


if __name__ == "__main__":
    main()
