from __future__ import annotations

DOCUMENTATION = r"""
name: compliance_roles
short_description: What each host of the cluster is, for the compliance role
description: Internal to the role C(sprayguard.core.compliance). Covers hosts outside C(--limit) too.
author: The Sprayguard maintainers (!UNKNOWN)
positional: etcd_deployment_type
options:
  _input: {description: Ansible's C(groups)., type: dict, required: true}
  etcd_deployment_type: {description: Kubespray's variable., type: str, required: true}
"""

RETURN = r"""
_value:
  description: For each host, which of control_plane, etcd and node it is. Whatever runs a kubelet is a node.
  type: dict
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster


def compliance_roles(groups: Mapping[str, Sequence[str]], etcd_deployment_type: str) -> dict[str, list[str]]:
    return Cluster(groups, etcd_deployment_type).roles


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"compliance_roles": compliance_roles}
