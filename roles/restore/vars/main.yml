---
# A few workers tell which cluster this is when every control plane has been wiped.
_restore_surveyed: "{{ _layout_core_hosts + (ansible_play_hosts | select('in', groups.k8s_cluster) | reject('in', _layout_core_hosts))[:3] }}"

# The actions evaluate the rest with the variables of the host that they work on.
_restore_questions:
  settings: "{{ _layout_settings | combine({'kube_version': kube_version | string}) }}"
  files: "{{ _layout_identity | combine({'record': _layout_state_dir ~ '/restore.json'}) }}"
  folders:
    data: "{{ etcd_data_dir }}/member"
  commands:
    addresses: PATH=$PATH:/usr/sbin:/sbin; ip -o address || hostname -I
    data_disk: df -Pk "$(nearest {{ etcd_data_dir | quote }})"
    spool_disk: df -Pk {{ _layout_spool_dir | quote }}
    programs: >-
      cd {{ bin_dir | quote }} && { ls;
      echo "kubelet=$(./kubelet --version | cut -d ' ' -f 2)";
      echo "kubectl=$(./kubectl version --client | sed -n 's/^Client Version: //p')"; }

_restore_options: "{{ _layout_node | combine(_restore_own_options) }}"
_restore_own_options:
  host: "{{ inventory_hostname }}"
  entry: "{{ _restore_plan.hosts[inventory_hostname] }}"
  backup: "{{ _restore_plan.backup }}"
  attempt: "{{ _restore_plan.attempt }}"
  cluster: "{{ _restore_plan.cluster }}"
  bump: "{{ _restore_plan.bump }}"
  etcd: "{{ _layout_etcd }}"
  timeout: "{{ restore_timeout }}"
