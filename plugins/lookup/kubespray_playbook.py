from __future__ import annotations

DOCUMENTATION = """
name: kubespray_playbook
short_description: Return the full name of a Kubespray playbook, or say how to get Kubespray
description:
  - Internal to Sprayguard's playbooks.
options:
  _terms:
    description: Short names of playbooks.
    required: true
"""

EXAMPLES = """
- name: Run Kubespray's checks
  ansible.builtin.import_playbook: "{{ lookup('sprayguard.core.kubespray_playbook', 'boilerplate') }}"
"""

RETURN = """
_raw:
  description: The fully qualified names.
  type: list
  elements: str
"""

from importlib import import_module
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[str]:
        try:
            import_module("ansible_collections.kubernetes_sigs.kubespray.playbooks")
        except ImportError:
            raise AnsibleLookupError(
                "Kubespray is missing. In a checkout, run `make setup` (where GitHub is out of reach, set "
                "KUBESPRAY_SOURCE first). Elsewhere, run `ansible-galaxy collection install -r requirements.yml`."
            ) from None
        return [f"kubernetes_sigs.kubespray.{name}" for name in terms]
