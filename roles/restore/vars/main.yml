---
# A few workers tell which cluster this is when every control plane has been wiped.
_restore_surveyed: "{{ _layout_core_hosts + (ansible_play_hosts | select('in', groups.k8s_cluster) | reject('in', _layout_core_hosts))[:3] }}"
_restore_after_renewal: [wait, finish]
