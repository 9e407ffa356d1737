---
# A few workers tell which cluster this is when every control plane has been wiped.
_restore_surveyed: "{{ _layout_core_hosts + (ansible_play_hosts | select('in', groups.k8s_cluster) | reject('in', _layout_core_hosts))[:3] }}"

# A new machine's place in etcd, as kubeadm or Kubespray's templates will have it
_restore_pod_seat:
  etcd_name: "{{ (kube_override_hostname or ansible_hostname) | lower }}"
  etcd_peer_url: https://{{ kube_apiserver_address | ansible.utils.ipwrap }}:2380
_restore_seat:
  etcd_name: "{{ etcd_member_name | trim }}"
  etcd_peer_url: "{{ etcd_peer_url }}"
  etcd_events_name: "{{ etcd_member_name | trim }}-events"
  etcd_events_peer_url: "{{ etcd_events_peer_url }}"
