# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: regroup
short_description: Give some groups other hosts, until the next play with this strategy
description:
  - The play's variable C(sprayguard_groups) maps each group to its hosts, in order. The hosts keep their variables.
  - Internal to C(replace_control_plane.yml), since Kubespray takes a group's first host for one that works.
author: The Sprayguard maintainers (!UNKNOWN)
"""

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.regrouping import Regrouping


class StrategyModule(Regrouping):
    pass
