---
# Internal. Kubespray's variables, with its defaults for a play that lacks them.
_scrub_config_dir: "{{ kube_config_dir | default('/etc/kubernetes') }}"
_scrub_cert_dir: "{{ kube_cert_dir | default(_scrub_config_dir ~ '/ssl') }}"
_scrub_bin_dir: "{{ bin_dir | default('/usr/local/bin') }}"

_scrub_removed: "{{ sprayguard_removed_nodes | default([]) }}"
_scrub_hosts: "{{ ansible_play_hosts | reject('in', _scrub_removed) }}"
_scrub_control_planes: "{{ groups['kube_control_plane'] | default([]) | reject('in', _scrub_removed) }}"

# These have no kubeadm-config.yaml to read, and perhaps no Python yet.
_scrub_new: "{{ key_guard_found.results | default([]) | rejectattr('node.existing') | map(attribute='item') }}"
_scrub_without_python: "{{ _discover_systems.results | default([]) | selectattr('lacks_python') | map(attribute='item') }}"
# Kubespray later sets kubeadm_token to a token of its own, so begin.yml pins this. Only the public id leaves here.
_scrub_kept: "{{ _scrub_kept_at_begin | default([(kubeadm_token | default('', true) | string | trim)[:6]] | select) }}"
_scrub_named: >-
  {{ (scrub_token_ids if scrub_token_ids is iterable and scrub_token_ids is not string else [scrub_token_ids])
     | join(',') | split(',') | map('trim') | select }}
