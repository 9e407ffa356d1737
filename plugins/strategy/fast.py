from __future__ import annotations

DOCUMENTATION = """
name: fast
short_description: The linear strategy, over Mitogen
description:
  - Keeps one Python running on each node, where Ansible starts one for each task. Needs the package C(mitogen).
  - Choose it with C(ANSIBLE_STRATEGY=sprayguard.core.fast). See C(docs/speed.md).
author: The Sprayguard maintainers
"""

from ansible.errors import AnsibleError

try:
    from ansible_mitogen.plugins.strategy import mitogen_linear
except ImportError as error:
    raise AnsibleError(f"Fast mode needs Mitogen ({error}). Run `make setup`, or `pip install mitogen`.") from None


class StrategyModule(mitogen_linear.StrategyModule):
    pass
