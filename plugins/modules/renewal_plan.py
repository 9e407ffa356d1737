# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: renewal_plan
short_description: Show when each certificate expires, and decide which to renew
description:
  - Internal to the role C(sprayguard.core.renew_certificates), whose variables it reads. Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  surveys: {description: By host the result of M(sprayguard.core.renewal_survey)., type: dict}
  expired_only: {description: Whether to renew only what has expired., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Decide what is due
  sprayguard.core.renewal_plan:
    surveys: {cp1: "{{ read }}"}
  register: _renew_certificates_plan
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
is_needed: {description: Whether anything is to be done., type: bool, returned: success}
order: {description: The nodes that get new certificates., type: list, elements: str, returned: success}
"""
