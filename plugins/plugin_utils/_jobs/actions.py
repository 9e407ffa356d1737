"""Base classes for the action that makes a job's plan, and for those that do its steps."""

from __future__ import annotations

from dataclasses import asdict
from functools import cached_property
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action, HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import Job, job_named


class JobAction(Action):
    @cached_property
    def job(self) -> Job:
        return job_named(self.value("sprayguard_job | default('preflight')"))

    @property
    def serial(self) -> list[object]:
        """How many workers go together, from the variable with which Kubespray's upgrade is told the same."""
        given = self.args.get("serial", self.value("serial | default('20%')")) or 0
        return given if isinstance(given, list) else [given]

    def announce(self, plan: Plan) -> dict[str, Any]:
        """Print it, and return it for the rollout. It may hold keys."""
        if lines := list(plan.lines()):
            self.tell(*lines)
        self.warn(*plan.warnings)
        return {"changed": self._task.check_mode and bool(plan.stages), **plan.for_rollout(), "_ansible_no_log": True}


class StepAction(HostAction):
    @cached_property
    def plan(self) -> dict[str, Any]:
        """Not a task's argument, since it may hold keys."""
        return dict(self.value("_job_rollout_plan"))

    @property
    def lock(self) -> str:
        """This run's file in the host's lock."""
        taken = self.variables.get("operator_lock_taken", {}).get("results", ())
        return next((str(result.get("holder", "")) for result in taken if result["item"] == self.name), "")

    @property
    def node_options(self) -> dict[str, Any]:
        """Those of every module that restarts something."""
        ignored = self.host.get("rollout_ignore_pods", [])
        return {"layout": asdict(self.layout), "lock": self.lock, "ignored_pods": ignored}
