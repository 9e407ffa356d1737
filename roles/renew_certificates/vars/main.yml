---
_renew_certificates_hosts: "{{ ansible_play_hosts | select('in', groups.k8s_cluster + _layout_core_hosts) }}"

_renew_certificates_files:
  ca: ["{{ kube_cert_dir }}/ca.crt", "{{ kube_cert_dir }}/front-proxy-ca.crt", "{{ etcd_cert_dir }}/ca.pem"]
  etcd: ["{{ etcd_cert_dir }}/member-*.pem", "{{ etcd_cert_dir }}/admin-*.pem", "{{ etcd_cert_dir }}/node-*.pem"]
  kubelet: ["{{ _layout_kubelet_dir }}/pki/kubelet-client-current.pem", "{{ kube_config_dir }}/kubelet.conf"]
  kubeadm: "{{ _renew_certificates_by_kubeadm if _layout_is_control_plane else [] }}"
  copy: "{{ [_layout_root_kubeconfig] if _layout_is_control_plane else [] }}"
_renew_certificates_by_kubeadm:
  - "{{ kube_cert_dir }}/apiserver.crt"
  - "{{ kube_cert_dir }}/apiserver-kubelet-client.crt"
  - "{{ kube_cert_dir }}/front-proxy-client.crt"
  - "{{ kube_config_dir }}/admin.conf"
  - "{{ kube_config_dir }}/super-admin.conf"
  - "{{ kube_config_dir }}/controller-manager.conf"
  - "{{ kube_config_dir }}/scheduler.conf"

# The action renewal_step evaluates these with the variables of the host that it works on.
_renew_certificates_signing:
  kubernetes: {signer: "{{ kube_cert_dir }}/ca.key", days: 365}
  etcd: {signer: "{{ etcd_cert_dir }}/ca-key.pem", days: "{{ certificates_duration }}"}
_renew_certificates_etcd:
  served: "{{ etcd_cert_dir ~ '/member-' ~ inventory_hostname ~ '.pem' if _layout_is_etcd else '' }}"
  etcd: "{{ _layout_etcd }}"
  root: "{{ _layout_root }}"
  lock: "{{ _layout_lock }}"
  timeout: "{{ renew_certificates_timeout }}"
_renew_certificates_node: "{{ _layout_node | combine({'cert_dir': kube_cert_dir, 'timeout': renew_certificates_timeout}) }}"
