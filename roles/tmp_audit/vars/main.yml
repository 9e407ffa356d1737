---
# audit.yml sets _tmp_audit_report_only, so that not even `-e tmp_audit_remove=true` makes it remove.
_tmp_audit_removing: "{{ tmp_audit_remove | bool and not _tmp_audit_report_only | default(false) }}"
_tmp_audit_remote_tmp: >-
  {{ ansible_remote_tmp | default(lookup('ansible.builtin.config', 'remote_tmp', plugin_type='shell', plugin_name='sh')) }}
_tmp_audit_kubelet_pki: /var/lib/kubelet/pki

_tmp_audit_may_be_dead: >-
  {{ sprayguard_removed_nodes | default([])
     + ([] if _tmp_audit_report_only | default(false)
        else groups.broken_etcd | default([]) + groups.broken_kube_control_plane | default([])) }}

# Kubespray only hops through a bastion. The controller has a task of its own, unless it is a node as well.
_tmp_audit_is_target: >-
  {{ group_names | intersect(['kube_control_plane', 'kube_node', 'etcd', 'calico_rr']) | length > 0
     or (inventory_hostname != 'localhost' and 'bastion' not in group_names) }}

_tmp_audit_kubespray_delegates: >-
  {{ (groups.kube_control_plane | default([]))[:1] + (groups.etcd | default([]))[:1]
     + [first_kube_control_plane | default('')] | select('in', groups.all) | list }}

# Delegates outside the play, and hosts that dropped out of it after a failure.
_tmp_audit_outsiders: >-
  {{ (tmp_audit_delegates
      + (_tmp_audit_kubespray_delegates if tmp_audit_kubespray_delegates | bool else [])
      + ansible_play_hosts_all)
     | unique | reject('in', ansible_play_hosts | difference(groups.bastion | default([])))
     | reject('in', groups.bastion | default([]) | difference(tmp_audit_delegates))
     | reject('in', ['localhost', '127.0.0.1']) | list }}
