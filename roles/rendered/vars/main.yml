---
# The actions evaluate these with the defaults of the Kubespray role that owns the templates.
# Paths and conditions are those of that role's tasks. A file is the API server's, with mode 0640, unless it says otherwise.
_rendered_kubelet_files:
  - {template: kubelet.env.v1beta1.j2, path: "{{ kube_config_dir }}/kubelet.env", component: kubelet, mode: "0600"}
  - template: kubelet-config.v1beta1.yaml.j2
    path: "{{ kube_config_dir }}/kubelet-config.yaml"
    component: kubelet
    mode: "0600"
  - {template: kubelet.service.j2, path: "{{ _rendered_kubelet_unit }}", component: kubelet, mode: "0600"}

_rendered_admission: "{{ kube_apiserver_enable_admission_plugins if kube_apiserver_admission_control_config_file else [] }}"
_rendered_control_plane_files:
  - template: kubeadm-config.v1beta4.yaml.j2
    path: "{{ kube_config_dir }}/kubeadm-config.yaml"
    component: kubeadm
    mode: "0600"
  - template: kubescheduler-config.yaml.j2
    path: "{{ kube_config_dir }}/kubescheduler-config.yaml"
    component: kube-scheduler
    mode: "0644"
  - template: secrets_encryption.yaml.j2
    path: "{{ kube_cert_dir }}/secrets_encryption.yaml"
    when: "{{ kube_encrypt_secret_data }}"
    staged: true
    mode: "0600"
  - template: apiserver-audit-policy.yaml.j2
    path: "{{ audit_policy_file }}"
    when: "{{ kubernetes_audit or kubernetes_audit_webhook }}"
  - template: apiserver-audit-webhook-config.yaml.j2
    path: "{{ audit_webhook_config_file }}"
    when: "{{ kubernetes_audit_webhook }}"
  - template: apiserver-tracing.yaml.j2
    path: "{{ kube_config_dir }}/tracing/apiserver-tracing.yaml"
    when: "{{ kube_apiserver_tracing }}"
  - template: webhook-token-auth-config.yaml.j2
    path: "{{ kube_config_dir }}/webhook-token-auth-config.yaml"
    when: "{{ kube_webhook_token_auth }}"
  - template: webhook-authorization-config.yaml.j2
    path: "{{ kube_config_dir }}/webhook-authorization-config.yaml"
    when: "{{ kube_webhook_authorization }}"
  - template: admission-controls.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/admission-controls.yaml"
    when: "{{ kube_apiserver_admission_control_config_file }}"
  - template: eventratelimit.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/eventratelimit.yaml"
    when: "{{ 'EventRateLimit' in _rendered_admission }}"
  - template: podsecurity.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/podsecurity.yaml"
    when: "{{ 'PodSecurity' in _rendered_admission }}"
  - template: podnodeselector.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/podnodeselector.yaml"
    when: "{{ 'PodNodeSelector' in _rendered_admission }}"
  - template: resourcequota.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/resourcequota.yaml"
    when: "{{ 'ResourceQuota' in _rendered_admission }}"
  - content: "{{ _rendered_authentication | to_nice_yaml(indent=2, sort_keys=false) }}"
    path: "{{ kube_config_dir }}/apiserver-authentication-config-{{ kube_apiserver_authentication_config_api_version }}.yaml"
    when: "{{ kube_apiserver_use_authentication_config_file }}"
  - content: "{{ _rendered_authorization | to_nice_yaml(indent=2, sort_keys=false) }}"
    path: "{{ kube_config_dir }}/apiserver-authorization-config-{{ kube_apiserver_authorization_config_api_version }}.yaml"
    when: "{{ kube_apiserver_use_authorization_config_file }}"

# For etcd in pods, kubeadm makes the manifest.
_rendered_etcd_files:
  - {template: etcd.env.j2, path: "{{ _rendered_root }}/etc/etcd.env", component: etcd}
  - template: etcd-events.env.j2
    path: "{{ _rendered_root }}/etc/etcd-events.env"
    component: etcd-events
    when: "{{ etcd_events_cluster_enabled }}"

# With `each`, a file for every `item`. A file with the component "" needs no restart.
_rendered_runtime_files:
  - template: "{{ 'config.toml.j2' if containerd_version is version('2.0.0', '>=') else 'config-v1.toml.j2' }}"
    path: "{{ containerd_cfg_dir }}/config.toml"
    component: containerd
  - template: containerd.service.j2
    path: "{{ _rendered_root }}/etc/systemd/system/containerd.service"
    component: containerd
    mode: "0644"
  - template: http-proxy.conf.j2
    path: "{{ containerd_systemd_dir }}/http-proxy.conf"
    when: "{{ http_proxy is defined or https_proxy is defined }}"
    component: containerd
    mode: "0644"
  - each: containerd_base_runtime_specs | default({}) | dict2items
    content: "{{ item.value if item.value is string else item.value | to_json }}"
    path: "{{ containerd_cfg_dir }}/{{ item.key }}"
    component: containerd
    mode: "0644"
  - each: containerd_registries_mirrors
    template: hosts.toml.j2
    path: "{{ containerd_cfg_dir }}/certs.d/{{ item.prefix }}/hosts.toml"
    component: ""

_rendered_patches_files:
  - each: kubeadm_patches
    content: "{{ item.patch | to_yaml }}"
    path: "{{ kubeadm_patches_dir }}/{{ item.target }}{{ index }}+{{ item.type | d('strategic') }}.yaml"
    component: ""
    mode: "0644"

_rendered_authentication:
  apiVersion: apiserver.config.k8s.io/{{ kube_apiserver_authentication_config_api_version }}
  kind: AuthenticationConfiguration
  jwt: "{{ kube_apiserver_authentication_config_jwt }}"
  anonymous: "{{ kube_apiserver_authentication_config_anonymous }}"
_rendered_authorization:
  apiVersion: apiserver.config.k8s.io/{{ kube_apiserver_authorization_config_api_version }}
  kind: AuthorizationConfiguration
  authorizers: "{{ kube_apiserver_authorization_config_authorizers }}"

_rendered_sans:
  - kubernetes
  - kubernetes.default
  - kubernetes.default.svc
  - kubernetes.default.svc.{{ dns_domain }}
  - "{{ kube_apiserver_ip }}"
  - localhost
  - 127.0.0.1
  - ::1
  - "{{ apiserver_loadbalancer_domain_name | d('') }}"
  - "{{ loadbalancer_apiserver.address | d('') }}"
  - "{{ supplementary_addresses_in_ssl_keys | d([]) }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, 'main_access_ip') }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, 'main_ip') }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, ['ansible_default_ipv4', 'address']) | select('defined') }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, ['ansible_default_ipv6', 'address']) | select('defined') }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, 'ansible_hostname') }}"
  - "{{ groups['kube_control_plane'] | map('extract', hostvars, 'ansible_fqdn') }}"
  - "{{ kube_override_hostname }}"
  - "{{ kube_vip_address | d('') }}"

_rendered_server: https://{{ main_access_ip | ansible.utils.ipwrap }}:{{ kube_apiserver_port }}
_rendered_servers: >-
  {{ groups['kube_control_plane'] | map('extract', hostvars, 'main_access_ip') | map('ansible.utils.ipwrap')
     | map('regex_replace', '^(.*)$', 'https://\1:' ~ kube_apiserver_port) }}
_rendered_rollout:
  server: "{{ _rendered_server if _layout_is_control_plane else '' }}"
  other_servers: "{{ _rendered_servers | reject('eq', _rendered_server) if _layout_is_control_plane else [] }}"
