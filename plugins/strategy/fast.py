from __future__ import annotations

DOCUMENTATION = """
name: fast
short_description: The linear strategy, over Mitogen
description:
  - Keeps one Python running on each node, where Ansible starts one for each task. Needs the package C(mitogen).
  - Choose it with C(ANSIBLE_STRATEGY=sprayguard.core.fast). See C(docs/speed.md).
author: The Sprayguard maintainers
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import module_loader
from ansible_collections.sprayguard.core.plugins.plugin_utils.kubespray_source import roles_folder

try:
    from ansible_mitogen.plugins.strategy import mitogen_linear
except ImportError as error:
    raise AnsibleError(f"Fast mode needs Mitogen ({error}). Run `make setup`, or `pip install mitogen`.") from None


class StrategyModule(mitogen_linear.StrategyModule):
    def __init__(self, tqm: Any) -> None:
        super().__init__(tqm)
        # Kubespray calls its own module by its short name, which Mitogen does not seek in the role's collection.
        module_loader.add_directory(str(roles_folder().parent / "plugins" / "modules"))
