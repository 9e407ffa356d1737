from __future__ import annotations

DOCUMENTATION = """
name: kubespray_playbook
short_description: Return the full name of a Kubespray playbook, or say which Kubespray or ansible-core to get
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

from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.release import __version__
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported


def kubespray_playbook(name: str) -> str:
    if fault := supported.ansible_fault(__version__) or supported.kubespray_fault(supported.kubespray_folder()):
        raise AnsibleFilterError(fault)
    return f"kubernetes_sigs.kubespray.{name}"


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"kubespray_playbook": kubespray_playbook}
