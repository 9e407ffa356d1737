---
_verify_is_partial: "{{ ansible_check_mode or 'all' not in ansible_run_tags or ansible_skip_tags | length > 0 }}"

# The action verify_observe evaluates these with the variables of the host that it observes.
_verify_asks_dns: "{{ dns_mode in ['coredns', 'coredns_dual'] and 'k8s_cluster' in group_names and 'dns' not in verify_skip }}"

_verify_wanted:
  node_name: "{{ kube_override_hostname }}"
  etcd_deployment: "{{ etcd_deployment_type }}"
  network_plugin: "{{ kube_network_plugin }}"
  policies_off: "{{ _verify_policies_off[kube_network_plugin] | default(false) | bool }}"
  dns_mode: "{{ dns_mode }}"
  dns: "{{ _verify_dns if _verify_asks_dns else {} }}"
  # These two have their defaults outside kubespray_defaults.
  deploy_coredns: "{{ deploy_coredns | default(true) | bool }}"
  encrypt: "{{ kube_encrypt_secret_data | default(false) | bool }}"
  required_certificates: "{{ [kube_cert_dir ~ '/ca.crt', kube_cert_dir ~ '/apiserver.crt'] if _layout_is_control_plane else [] }}"

_verify_options: >-
  {{ _verify_common_options
     | combine({'api_port': kube_apiserver_port} if _layout_is_control_plane else {})
     | combine({'etcd': _verify_etcd} if _layout_is_etcd else {})
     | combine({'dns': _verify_dns} if _verify_asks_dns else {})
     | combine({'timeout': [verify_timeout | int, 2] | max}) }}

_verify_common_options:
  config_dir: "{{ kube_config_dir }}"
  cert_dir: "{{ kube_cert_dir }}"
  bin_dir: "{{ bin_dir }}"
  certificates:
    - "{{ kube_cert_dir }}/*.crt"
    - "{{ kube_cert_dir }}/etcd/*.crt"
    - "{{ kube_config_dir }}/admin.conf"
    - "{{ kube_config_dir }}/super-admin.conf"
    - "{{ kube_config_dir }}/controller-manager.conf"
    - "{{ kube_config_dir }}/scheduler.conf"
    - "{{ kube_config_dir }}/kubelet.conf"
    - "{{ etcd_cert_dir }}/ca.pem"
    - "{{ etcd_cert_dir }}/member-{{ inventory_hostname }}.pem"
    - "{{ etcd_cert_dir }}/admin-{{ inventory_hostname }}.pem"
    - "{{ etcd_cert_dir }}/node-{{ inventory_hostname }}.pem"
    - "{{ _verify_kubelet_pki }}/kubelet-client-current.pem"
    - "{{ _verify_kubelet_pki }}/kubelet-server-current.pem"
_verify_policies_off:
  kube-router: "{{ not kube_router_run_firewall | default(true) | bool }}"
  calico: "{{ not enable_network_policy | default(true) | bool }}"
  kube-ovn: "{{ not kube_ovn_enable_np | default(true) | bool }}"
  cilium: "{{ cilium_policy_audit_mode | default(false) | bool }}"
_verify_network_options:
  config_dir: "{{ kube_config_dir }}"
  bin_dir: "{{ bin_dir }}"
  image: "{{ coredns_image_repo }}:{{ coredns_image_tag }}"
  domain: "{{ dns_domain if _verify_asks_dns else '' }}"
  timeout: "{{ verify_network_timeout }}"
_verify_kubelet_pki: "{{ _layout_kubelet_dir }}/pki"

# The server that pods are given.
_verify_dns:
  server: "{{ nodelocaldns_ip if enable_nodelocaldns | bool else skydns_server }}"
  name: kubernetes.default.svc.{{ dns_domain }}
  expected: "{{ kube_apiserver_ip }}"

_verify_etcd:
  endpoints: "{{ {'main': _layout_etcd_url} | combine({'events': _verify_etcd_events_url} if _verify_has_events_etcd else {}) }}"
  tls: "{{ _layout_etcd.tls }}"
  traces:
    - "{{ etcd_data_dir }}/member"
    - "{{ kube_config_dir ~ '/manifests/etcd.yaml' if _layout_kubeadm_etcd else _layout_etcd_env }}"
_verify_has_events_etcd: "{{ etcd_events_cluster_enabled | bool and not _layout_kubeadm_etcd }}"
_verify_etcd_events_url: https://127.0.0.1:2383
