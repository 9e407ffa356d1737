from __future__ import annotations

DOCUMENTATION = """
name: kubespray_playbook
short_description: Return the full name of a Kubespray playbook, or say how to get Kubespray
description:
  - Internal to Sprayguard's playbooks.
  - Not a lookup, whose result would mark the playbook's folder as unsafe text, which Mitogen cannot send.
options:
  _input: {description: The playbook's short name., type: str, required: true}
"""

EXAMPLES = """
- name: Run Kubespray's checks
  ansible.builtin.import_playbook: "{{ 'boilerplate' | sprayguard.core.kubespray_playbook }}"
"""

RETURN = """
_value: {description: The fully qualified name., type: str}
"""

from importlib import import_module
from typing import Any

from ansible.errors import AnsibleFilterError


def kubespray_playbook(name: str) -> str:
    try:
        import_module("ansible_collections.kubernetes_sigs.kubespray.playbooks")
    except ImportError:
        raise AnsibleFilterError(
            "Kubespray is missing. In a checkout, run `make setup` (where GitHub is out of reach, set "
            "KUBESPRAY_SOURCE first). Elsewhere, run `ansible-galaxy collection install -r requirements.yml`."
        ) from None
    return f"kubernetes_sigs.kubespray.{name}"


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"kubespray_playbook": kubespray_playbook}
