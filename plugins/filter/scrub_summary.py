from __future__ import annotations

DOCUMENTATION = """
name: scrub_summary
short_description: Say what a scrub did, and what it could not do
description: Internal to the role C(sprayguard.core.scrub).
positional: outside, sweeps, may_be_dead
options:
  _input: {description: The result of C(scrub_node) for each host of the play., type: dict, required: true}
  outside: {description: The same for the control planes outside the play., type: list, required: true}
  sweeps: {description: The results of C(scrub_cluster)., type: list, required: true}
  may_be_dead: {description: Hosts that need not answer., type: list, required: true}
author: The Sprayguard maintainers (!UNKNOWN)
"""

RETURN = """
_value: {description: "C(lines) to show, C(cluster_problems), and C(host_problems) by host.", type: dict}
"""

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._scrub.summary import summarise


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"scrub_summary": summarise}
