# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: discover_cluster
short_description: Read the settings of the whole cluster from the first control plane's variables
description:
  - Connects to no host, so that control plane may be dead or outside C(--limit).
  - Internal to the role C(sprayguard.core.discover).
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Take the cluster's settings from the first control plane
  sprayguard.core.discover_cluster:
  run_once: true
"""

RETURN = """
settings: {description: Those of Kubespray's variables that Sprayguard reads once., type: dict, returned: always}
variables: {description: "For each host of the play, the variables that it lacks.", type: dict, returned: always}
visits: {description: "For each host of the play, the hosts that it asks.", type: dict, returned: always}
"""
