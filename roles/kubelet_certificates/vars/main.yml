---
_kubelet_certificates_removed: "{{ sprayguard_removed_nodes | default([]) }}"
# With the addresses below, the variables of the control plane that is visited count, not those of the visitor.
_kubelet_certificates_bind: "{{ hostvars[item].kube_apiserver_bind_address | default('::') }}"
_kubelet_certificates_address: "{{ '127.0.0.1' if _kubelet_certificates_bind in ['::', '0.0.0.0'] else _kubelet_certificates_bind }}"
