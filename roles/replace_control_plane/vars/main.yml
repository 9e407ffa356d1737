---
_replace_control_plane_after_join: [flags, upload, finish]
_replace_control_plane_events: "{{ {'etcd-servers-overrides': '/events#' ~ etcd_events_access_addresses_semicolon} }}"
_replace_control_plane_flags:
  flags: "{{ {'etcd-servers': etcd_access_addresses} | combine(_replace_control_plane_events if etcd_events_cluster_enabled else {}) }}"
  other_servers: >-
    {{ _layout_control_planes | reject('eq', inventory_hostname) | map('extract', hostvars, 'main_access_ip')
    | map('ansible.utils.ipwrap') | map('regex_replace', '^(.+)$', 'https://\1:' ~ kube_apiserver_port) }}
