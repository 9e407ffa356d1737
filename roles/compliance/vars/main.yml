---
_compliance_own_roles: "{{ _compliance_roles[inventory_hostname] | default([]) }}"
_compliance_control_planes: "{{ _layout_control_planes | intersect(ansible_play_hosts) | sort }}"

# One control plane speaks for the cluster: the first that has come this far.
_compliance_first_prepared: >-
  {{ _compliance_control_planes | map('extract', hostvars) | selectattr('_compliance_prepared.scanner', 'defined')
     | map(attribute='inventory_hostname') | first | default('') }}
_compliance_first_running: >-
  {{ _compliance_control_planes | map('extract', hostvars) | selectattr('_compliance_scanned.scan', 'defined')
     | selectattr('_compliance_scanned.scan.running', 'contains', 'kube-apiserver')
     | map(attribute='inventory_hostname') | first | default('') }}
_compliance_storage: "{{ hostvars[_compliance_first_running]._compliance_api.storage | default({}) }}"
