# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: scrub_minted
short_description: Ids of the join tokens that this controller saw Kubespray create
description: Internal to the role C(sprayguard.core.scrub). The C(sprayguard) callback notes them.
author: The Sprayguard maintainers (!UNKNOWN)
"""

RETURN = """
_list: {description: The ids., type: list, elements: str}
"""

from typing import Any

from ansible.plugins.lookup import LookupBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._watch import minted_tokens


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[str]:
        return minted_tokens.noted()
