# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: fast
short_description: The linear strategy, over Mitogen
description:
  - Keeps one Python running on each node, where Ansible starts one for each task. Needs the package C(mitogen).
  - Choose it with C(ANSIBLE_STRATEGY=sprayguard.core.fast). See C(docs/speed.md).
author: The Sprayguard maintainers (!UNKNOWN)
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import module_loader
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import roles_folder

try:
    from ansible_mitogen.plugins.strategy.mitogen_linear import StrategyModule as Base
except ImportError:
    Base = object


class StrategyModule(Base):
    def __init__(self, tqm: Any) -> None:
        if Base is object:
            raise AnsibleError("Fast mode needs Mitogen. Run `make setup`, or `pip install mitogen`.")
        super().__init__(tqm)
        # Kubespray calls its own module by its short name, which Mitogen does not seek in the role's collection.
        module_loader.add_directory(str(roles_folder().parent / "plugins" / "modules"))
