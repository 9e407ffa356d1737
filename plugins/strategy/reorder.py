# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: reorder
short_description: Put the hosts of some groups in another order, for the rest of the run
description:
  - The play's variable C(sprayguard_group_order) maps each group to all of its hosts, in the new order.
  - Internal to C(replace_control_plane.yml), since Kubespray takes a group's first host for one that works.
author: The Sprayguard maintainers (!UNKNOWN)
"""

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.group_order import Reordering


class StrategyModule(Reordering):
    pass
