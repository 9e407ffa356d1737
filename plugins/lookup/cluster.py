# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = """
name: cluster
short_description: The cluster's hosts by what they are, and the settings that hold for all of them
description: [Internal to Sprayguard's roles.]
author: The Sprayguard maintainers (!UNKNOWN)
options:
  _terms:
    description: Such as C(control_planes), C(etcd), C(core), C(nodes), C(name) or C(artifacts_dir).
    required: true
"""

EXAMPLES = """
hosts: "{{ lookup('sprayguard.core.cluster', 'core') }}"
"""

RETURN = """
_raw: {description: The value for each term., type: list}
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_options: Any) -> list[Any]:
        try:
            cluster = Cluster.read(Scope(self._loader, variables), variables["groups"])
        except RefusalError as error:
            raise AnsibleLookupError(str(error)) from None
        return [getattr(cluster, term) for term in terms]
