from __future__ import annotations

DOCUMENTATION = r"""
name: job
short_description: A job's entry in Sprayguard's registry
description: [Internal to Sprayguard's playbooks.]
options:
  _input: {description: The playbook's name., type: str, required: true}
"""

EXAMPLES = r"""
proof: "{{ ('restore' | sprayguard.core.job).proof }}"
"""

RETURN = r"""
_value: {description: "Its C(lock), C(profile), C(snapshot), C(proof) and the rest.", type: dict}
"""

import json
from dataclasses import asdict
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import job_named


def job(name: str) -> Any:
    return json.loads(json.dumps(asdict(job_named(name))))  # plain strings


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"job": job}
