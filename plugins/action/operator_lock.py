"""See modules/operator_lock.py."""

from __future__ import annotations

import getpass
import hashlib
import os
import socket
import time
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, SilenceError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import playbook_command
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs import lock_keeper, registry
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.guards import refuse_unfinished
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.operator_lock import BusyError, Lock
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"job", "abandon"})

    def act(self) -> dict[str, Any]:
        job, owner = registry.job_named(self.args["job"]), os.getppid()
        run = hashlib.sha256(f"{socket.gethostname()} {constants.DEFAULT_LOCAL_TMP}".encode()).hexdigest()[:16]
        who = f"{getpass.getuser()}@{socket.gethostname()}, process {owner}, since {time.strftime('%F %T %Z')}"
        look_only = self._task.check_mode or job.lock in (registry.Lock.NONE, registry.Lock.LOOK)
        try:
            layout = self.cluster.layout(self.name, self.host, ["lock_dir", "config_dir"])
            lock = Lock(self.shell, layout.lock_dir, layout.state_dir, run, job, who)
            unfinished = lock.acquire(look_only=look_only)
        except BusyError as error:
            raise RefusalError(f"{self.name}: {error}") from None
        except SilenceError as error:
            return {"silent": str(error)}  # Whether a job may go on without a host is for the job to say.
        except (RefusalError, AnsibleError) as error:
            if job.is_sharing or job.tolerates_all:  # Its own steps will say what is wrong with this host.
                return {"silent": str(error)}
            raise RefusalError(
                f"{self.name}: cannot take the operator lock: {error}. That needs root: pass -b or set ansible_become."
            ) from None
        if not look_only:
            lock_keeper.keep(lock, owner)
        if not (job.name == "reset" and boolean(self.args["abandon"])):
            refuse_unfinished(self.name, job, unfinished, playbook_command)
        return {"holder": "" if look_only else lock.path}
