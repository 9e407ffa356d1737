# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: per_inventory
short_description: JSON files, in a folder of their own for each inventory
description:
  - Like C(ansible.builtin.jsonfile), but two clusters that both have a C(node1) never get each other's facts.
  - An inventory is known by the real paths of the files that Ansible reads for it.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  _uri:
    description: The folder that holds the inventories' folders.
    type: path
    required: true
    env: [{name: ANSIBLE_CACHE_PLUGIN_CONNECTION}]
    ini: [{section: defaults, key: fact_caching_connection}]
  _prefix:
    description: Goes before each file's name.
    type: str
    env: [{name: ANSIBLE_CACHE_PLUGIN_PREFIX}]
    ini: [{section: defaults, key: fact_caching_prefix}]
  _timeout:
    description: Seconds until a host's facts expire.
    type: int
    default: 86400
    env: [{name: ANSIBLE_CACHE_PLUGIN_TIMEOUT}]
    ini: [{section: defaults, key: fact_caching_timeout}]
"""

import hashlib
import os

from ansible import constants, context
from ansible.plugins.cache.jsonfile import CacheModule as JsonFiles
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory.scan import identity


class CacheModule(JsonFiles):
    def _get_cache_connection(self, source: str) -> str:
        sources = context.CLIARGS.get("inventory") or constants.DEFAULT_HOST_LIST
        name = hashlib.sha256(os.fsencode("\n".join(identity(sources)))).hexdigest()[:16]
        return os.path.join(super()._get_cache_connection(source), name)
