# GNU General Public License v3.0+ (see LICENSE)
DOCUMENTATION = r"""
module: resolve_profile
short_description: Work out the hardening profile's variables for each host
description:
  - Internal to the role C(sprayguard.core.hardening_profile). Run it once; it runs on the controller.
  - Lists each control that the inventory overrides, and fails on a combination that is known to break a cluster.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  controls: {description: The path of the file of controls., type: path, required: true}
  job: {description: The playbook that is running., type: str, required: true}
  answers:
    description: The results of running RV(probes). With these, it fails if a live control plane lacks the profile.
    type: list
    elements: dict
attributes:
  check_mode: {description: Changes nothing., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Work out the profile
  sprayguard.core.resolve_profile:
    controls: "{{ role_path }}/files/controls.yml"
    job: cluster
  run_once: true
"""

RETURN = r"""
settings: {description: The variables to set on each host. Empty without a profile., type: dict, returned: success}
probes: {description: A shell command for each control plane that prints its flags., type: dict, returned: success}
"""
