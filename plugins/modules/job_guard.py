# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: job_guard
short_description: Refuse a job that would miss a host which it needs
description:
  - Internal to the role C(sprayguard.core.job_guard). Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the run's hosts
  sprayguard.core.job_guard:
"""

RETURN = ""
