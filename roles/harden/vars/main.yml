---
# The action harden_step evaluates these with the defaults of the Kubespray role that owns the templates.
# Paths and conditions are those of that role's tasks. A file is the API server's, with mode 0640, unless it says otherwise.
_harden_kubelet_files:
  - {template: kubelet.env.v1beta1.j2, path: "{{ kube_config_dir }}/kubelet.env", component: kubelet, mode: "0600"}
  - template: kubelet-config.v1beta1.yaml.j2
    path: "{{ kube_config_dir }}/kubelet-config.yaml"
    component: kubelet
    mode: "0600"
  - {template: kubelet.service.j2, path: "{{ _harden_kubelet_unit }}", component: kubelet, mode: "0600"}

_harden_admission: "{{ kube_apiserver_enable_admission_plugins if kube_apiserver_admission_control_config_file else [] }}"
_harden_control_plane_files:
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
    when: "{{ 'EventRateLimit' in _harden_admission }}"
  - template: podsecurity.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/podsecurity.yaml"
    when: "{{ 'PodSecurity' in _harden_admission }}"
  - template: podnodeselector.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/podnodeselector.yaml"
    when: "{{ 'PodNodeSelector' in _harden_admission }}"
  - template: resourcequota.yaml.j2
    path: "{{ kube_config_dir }}/admission-controls/resourcequota.yaml"
    when: "{{ 'ResourceQuota' in _harden_admission }}"
  - value: _harden_authentication
    path: "{{ kube_config_dir }}/apiserver-authentication-config-{{ kube_apiserver_authentication_config_api_version }}.yaml"
    when: "{{ kube_apiserver_use_authentication_config_file }}"
  - value: _harden_authorization
    path: "{{ kube_config_dir }}/apiserver-authorization-config-{{ kube_apiserver_authorization_config_api_version }}.yaml"
    when: "{{ kube_apiserver_use_authorization_config_file }}"

_harden_authentication:
  apiVersion: apiserver.config.k8s.io/{{ kube_apiserver_authentication_config_api_version }}
  kind: AuthenticationConfiguration
  jwt: "{{ kube_apiserver_authentication_config_jwt }}"
  anonymous: "{{ kube_apiserver_authentication_config_anonymous }}"
_harden_authorization:
  apiVersion: apiserver.config.k8s.io/{{ kube_apiserver_authorization_config_api_version }}
  kind: AuthorizationConfiguration
  authorizers: "{{ kube_apiserver_authorization_config_authorizers }}"

_harden_sans:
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

_harden_servers: "{{ groups['kube_control_plane'] | map('extract', hostvars, '_harden_server') }}"
_harden_rollout:
  server: "{{ _harden_server | default('') }}"
  other_servers: "{{ _harden_servers | reject('eq', _harden_server) if _layout_is_control_plane else [] }}"
  timeout: "{{ harden_timeout }}"
