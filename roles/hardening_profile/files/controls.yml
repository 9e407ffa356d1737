---
# The controls of `hardening_profile`. docs/controls.md is generated from this file: python -m tests.support.controls_page
#
# setting, value   Kubespray's variable, and what the profile wants in it
# rule             equal (the default), at_least, one_of (the first is set), within (any part of the list will do),
#                  adds (joins the inventory's list or mapping), lacks (none of these may be listed),
#                  computed (made from the inventory; `value` describes it), node (no variable; done after Kubespray)
# hosts            control_plane (the default), nodes (all that run a kubelet), etcd, or all
# stock            Kubespray's default complies, so the profile sets nothing and only reports an override
# flags            what the component then runs with: a value, or null for any. Extra arguments can override these.
# kubelet_key      likewise, the key in kubelet_config_extra_args
# needs            settings that must be on; without them the profile leaves this one alone
# wakes            variables that Kubespray ignores until this one is on
version: 1
controls:
  - setting: kube_encrypt_secret_data
    value: true
    wakes:
      - kube_encryption_algorithm
      - kube_encryption_resources
    flags: {apiserver: {encryption-provider-config: null}}
    cis: [1.2.27, 1.2.28]
    reason: Secrets are ciphertext in etcd and in its backups.
    breaks: A backup is useless without the key, and encryption cannot simply be switched off again.

  - setting: kubernetes_audit
    value: true
    wakes:
      - audit_log_hostpath
      - audit_log_path
      - audit_policy_custom_rules
      - audit_policy_file
    flags: {apiserver: {audit-policy-file: null, audit-log-path: null}}
    cis: [1.2.16, 3.2.1]
    reason: Each API request leaves a record.
    breaks: Takes up to 1.1 GB in /var/log/kubernetes/audit on each control plane.

  - setting: audit_log_maxage
    value: 30
    rule: at_least
    stock: true
    flags: {apiserver: {audit-log-maxage: "30"}}
    cis: [1.2.17]
    reason: Audit logs are kept for a month, space permitting.
    breaks: Nothing known.

  - setting: audit_log_maxbackups
    value: 10
    rule: at_least
    stock: true
    flags: {apiserver: {audit-log-maxbackup: "10"}}
    cis: [1.2.18]
    reason: Rotation keeps enough audit logs.
    breaks: Nothing known.

  - setting: audit_log_maxsize
    value: 100
    rule: at_least
    stock: true
    flags: {apiserver: {audit-log-maxsize: "100"}}
    cis: [1.2.19]
    reason: A burst of requests does not rotate the audit log away.
    breaks: Nothing known.

  - setting: kube_apiserver_use_authentication_config_file
    value: true
    wakes:
      - kube_apiserver_authentication_config_anonymous
      - kube_apiserver_authentication_config_jwt
    flags: {apiserver: {authentication-config: null}}
    cis: [1.2.1]
    reason: Only this file can limit anonymous requests to a list of paths.
    breaks: It excludes the --oidc-* and --anonymous-auth flags, so the profile gives way to an inventory that uses them.

  - setting: kube_apiserver_authentication_config_anonymous
    value:
      enabled: true
      conditions:
        - path: /healthz
        - path: /livez
        - path: /readyz
        - path: /api/v1/namespaces/kube-public/configmaps/cluster-info
    needs: [kube_apiserver_use_authentication_config_file]
    cis: [1.2.1]
    reason: Without credentials, only health probes and the public data that a joining node reads get an answer, whatever RBAC grants.
    breaks: Anonymous requests for /version, /readyz/* or OIDC discovery get 401.

  - setting: kube_kubeadm_apiserver_extra_args
    value: {service-account-extend-token-expiration: "false"}
    rule: adds
    flags: {apiserver: {service-account-extend-token-expiration: "false"}}
    cis: [1.2.30]
    reason: A pod's token lasts an hour, not a year.
    breaks: Programs that read or copy their token only once, such as old client libraries. The profile gives way to Multus, which does.

  - setting: kube_apiserver_admission_control_config_file
    value: true
    wakes:
      - kube_apiserver_admission_event_rate_limits
      - kube_apiserver_admission_plugins_podnodeselector_default_node_selector
      - kube_resource_quota_limited_resources
    flags: {apiserver: {admission-control-config-file: null}}
    cis: [1.2.9, 5.2.1]
    reason: Carries the settings of Pod Security and of the event rate limit.
    breaks: The profile gives way to an inventory that passes an admission file of its own.

  - setting: kube_apiserver_enable_admission_plugins
    value: [NodeRestriction, PodSecurity, EventRateLimit, DenyServiceExternalIPs]
    rule: adds
    flags: {apiserver: {enable-admission-plugins: null}}
    cis: [1.2.3, 1.2.9, 1.2.14]
    reason: A kubelet can change only its own objects, events cannot flood etcd, and no Service can claim a foreign address.
    breaks: New uses of a Service's externalIPs. To drop one plugin, list it in kube_apiserver_disable_admission_plugins.

  - setting: kube_apiserver_admission_event_rate_limits
    value:
      namespace: {type: Namespace, qps: 50, burst: 100, cache_size: 2000}
      user: {type: User, qps: 50, burst: 100}
    needs: [kube_apiserver_admission_control_config_file]
    cis: [1.2.9]
    reason: One namespace or user cannot use up the API server with events.
    breaks: Events beyond the limit are dropped.

  - setting: kube_pod_security_use_default
    value: true
    wakes:
      - kube_pod_security_default_enforce
      - kube_pod_security_default_enforce_version
      - kube_pod_security_default_audit
      - kube_pod_security_default_audit_version
      - kube_pod_security_default_warn
      - kube_pod_security_default_warn_version
      - kube_pod_security_exemptions_namespaces
      - kube_pod_security_exemptions_runtime_class_names
      - kube_pod_security_exemptions_usernames
    needs: [kube_apiserver_admission_control_config_file]
    cis: [5.2.1]
    reason: Pod Security applies to namespaces that have no label for it.
    breaks: New pods that are privileged, or use host namespaces, host paths or host ports, outside the exempt namespaces.

  - setting: kube_pod_security_default_enforce
    value: [baseline, restricted]
    rule: one_of
    stock: true
    cis: [5.2.2, 5.2.3, 5.2.4, 5.2.5, 5.2.11, 5.2.12]
    reason: Baseline blocks the known ways out of a container. What `restricted` would reject gets a warning and an audit entry.
    breaks: "`restricted` rejects most images that run as root."

  - setting: kube_pod_security_exemptions_namespaces
    value: kube-system, and the namespace of each enabled add-on that needs more than the enforced level
    rule: computed
    needs: [kube_pod_security_use_default]
    cis: [5.2.1]
    reason: Kubespray's own add-ons keep working.
    breaks: Whoever may create pods in these namespaces may create privileged ones.

  - setting: kube_apiserver_disable_admission_plugins
    value: [ServiceAccount, NamespaceLifecycle]
    rule: lacks
    stock: true
    cis: [1.2.12, 1.2.13]
    reason: The default admission plugins stay on.
    breaks: Nothing known.

  - setting: authorization_modes
    value: [Node, RBAC]
    stock: true
    flags: {apiserver: {authorization-mode: "Node,RBAC"}}
    cis: [1.2.6, 1.2.7, 1.2.8]
    reason: Every request is authorised.
    breaks: Nothing known.

  - setting: kube_apiserver_use_authorization_config_file
    value: false
    stock: true
    cis: [1.2.6, 1.2.7, 1.2.8]
    reason: The benchmark reads the authorisers from the flag, which this file replaces.
    breaks: Nothing known.

  - setting: kube_token_auth
    value: false
    stock: true
    cis: [1.2.2]
    reason: Static tokens never expire.
    breaks: Nothing known.

  - setting: kube_apiserver_service_account_lookup
    value: true
    stock: true
    flags: {apiserver: {service-account-lookup: "true"}}
    cis: [1.2.21]
    reason: A deleted token stops working.
    breaks: Nothing known.

  - setting: kube_profiling
    value: false
    stock: true
    flags: {apiserver: {profiling: "false"}, controller: {profiling: "false"}, scheduler: {profiling: "false"}}
    cis: [1.2.15, 1.3.2, 1.4.1]
    reason: Profiling shows a program's insides and costs CPU.
    breaks: Nothing known.

  - setting: kube_controller_manager_bind_address
    value: 127.0.0.1
    flags: {controller: {bind-address: 127.0.0.1}}
    cis: [1.3.7]
    reason: The controller manager's port is closed to the network.
    breaks: Scraping its metrics from another host or from the pod network.

  - setting: kube_scheduler_bind_address
    value: 127.0.0.1
    flags: {scheduler: {bind-address: 127.0.0.1}}
    cis: [1.4.2]
    reason: The scheduler's port is closed to the network.
    breaks: Scraping its metrics from another host or from the pod network.

  - setting: kube_proxy_metrics_bind_address
    value: 127.0.0.1:10249
    stock: true
    cis: [4.3.1]
    reason: kube-proxy's metrics need no credentials.
    breaks: Nothing known.

  - setting: tls_min_version
    value: [VersionTLS12, VersionTLS13]
    rule: one_of
    hosts: nodes
    kubelet_key: tlsMinVersion
    cis: [1.2.29, 4.2.12]
    reason: Older TLS versions are broken.
    breaks: Nothing known.

  - setting: tls_cipher_suites
    value:
      - TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
      - TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
      - TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
      - TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
      - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305
      - TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305
    rule: within
    hosts: nodes
    flags: {apiserver: {tls-cipher-suites: null}}
    kubelet_key: tlsCipherSuites
    cis: [1.2.29, 4.2.12]
    reason: Forward secrecy and authenticated encryption only.
    breaks: TLS 1.2 clients that know only CBC ciphers.

  - setting: kubelet_rotate_server_certificates
    value: true
    hosts: nodes
    flags: {apiserver: {kubelet-certificate-authority: null}}
    kubelet_key: serverTLSBootstrap
    cis: [1.2.5, 4.2.11]
    reason: Kubelets serve certificates from the cluster's CA, and the API server checks them.
    breaks: "`kubectl logs` and `exec` fail on a node whose request is not approved."

  - setting: kubelet_csr_approver_enabled
    value: false
    hosts: nodes
    needs: [kubelet_rotate_server_certificates]
    cis: [1.2.5]
    reason: Kubespray's approver needs Helm, the internet and a pod network. Sprayguard's checks requests against the inventory.
    breaks: Nodes that are not in the inventory, such as an autoscaler's, get no serving certificate.

  - setting: kubelet_systemd_hardening
    value: true
    wakes:
      - kubelet_secure_addresses
    hosts: nodes
    cis: []
    reason: systemd lets the kubelet talk only to the addresses in kubelet_secure_addresses.
    breaks: Scraping kubelets from outside the cluster, and storage or credential helpers that the kubelet itself runs.

  - setting: kubelet_secure_addresses
    value: the nodes, the pod and service networks, the load balancers, and hardening_profile_kubelet_addresses
    rule: computed
    hosts: nodes
    needs: [kubelet_systemd_hardening]
    cis: []
    reason: Kubespray's own list omits the load balancers, which cuts the kubelets off from the API.
    breaks: A node added under --limit is unknown to the other kubelets until a run includes them.

  - setting: kubelet_pod_pids_limit
    value: 4096
    hosts: nodes
    kubelet_key: podPidsLimit
    cis: [4.2.13]
    reason: One pod cannot use up a node's process IDs.
    breaks: Pods with more than 4096 processes and threads.

  - setting: kubelet_seccomp_default
    value: true
    hosts: nodes
    kubelet_key: seccompDefault
    cis: [4.2.14]
    reason: Containers get the runtime's system call filter unless they ask for another.
    breaks: Unprivileged containers that need blocked calls, such as rootless image builders.

  - setting: kubelet_authorization_mode_webhook
    value: true
    hosts: nodes
    stock: true
    cis: [4.2.2]
    reason: The kubelet asks the API server whether a caller is allowed.
    breaks: Nothing known.

  - setting: kube_read_only_port
    value: 0
    hosts: nodes
    stock: true
    kubelet_key: readOnlyPort
    cis: [4.2.4]
    reason: That port shows every pod without credentials.
    breaks: Nothing known.

  - setting: kubelet_make_iptables_util_chains
    value: true
    hosts: nodes
    stock: true
    kubelet_key: makeIPTablesUtilChains
    cis: [4.2.6]
    reason: The kubelet keeps its own firewall rules in place.
    breaks: Nothing known.

  - setting: kubelet_rotate_certificates
    value: true
    hosts: nodes
    stock: true
    kubelet_key: rotateCertificates
    cis: [4.2.10]
    reason: The kubelet renews its client certificate.
    breaks: Nothing known.

  - setting: kube_owner
    value: root
    hosts: all
    cis: [1.1.2, 1.1.4, 1.1.6]
    reason: Whoever owns the folder of static pod manifests can run anything as root.
    breaks: Scripts that write there as the user kube.

  - setting: kube_cert_group
    value: root
    hosts: all
    cis: [1.1.19]
    reason: Only root can read the encryption key and cloud credentials.
    breaks: Scripts that read them through the group kube-cert.

  - setting: hardening_nodes_etcd_unprivileged
    value: true
    rule: node
    hosts: etcd
    cis: [1.1.7, 1.1.8, 1.1.11, 1.1.12]
    reason: etcd runs as the user etcd, which owns the data and gets a copy of only its own key.
    breaks: Restarts each member once. That user must be able to reach the data folder. Only for etcd on the host.

  - setting: etcd_owner
    value: root
    hosts: etcd
    needs: [hardening_nodes_etcd_unprivileged]
    cis: ["2.7"]
    reason: With etcd on the host, this names the owner of etcd's certificates. The user etcd must not read the CA's key.
    breaks: Scripts that read those certificates as the user etcd.

  - setting: etcd_secure_client
    value: true
    hosts: etcd
    stock: true
    cis: ["2.2"]
    reason: etcd serves only clients with a certificate.
    breaks: Nothing known.

  - setting: etcd_peer_client_auth
    value: true
    hosts: etcd
    stock: true
    cis: ["2.5"]
    reason: etcd accepts only peers with a certificate.
    breaks: Nothing known.

# What `cis_strict` has besides. A control for a setting that is listed above takes the place of that one.
strict:
  - setting: kube_apiserver_enable_admission_plugins
    value: [NodeRestriction, PodSecurity, EventRateLimit, DenyServiceExternalIPs, AlwaysPullImages]
    rule: adds
    flags: {apiserver: {enable-admission-plugins: null}}
    cis: [1.2.3, 1.2.9, 1.2.11, 1.2.14]
    reason: A pod gets only the images that its own credentials can pull.
    breaks: No pod starts while its registry is down. With download_run_once, the profile leaves AlwaysPullImages out.

  - setting: kube_pod_security_default_enforce
    value: restricted
    cis: [5.2.6, 5.2.7, 5.2.8, 5.2.9, 5.6.2, 5.6.3]
    reason: Containers run without root and without capabilities.
    breaks: Every new pod that does not ask for that in its securityContext.

  - setting: hardening_cluster_deny_traffic
    value: true
    rule: node
    cis: [5.3.2]
    reason: A pod reaches only DNS, and nothing reaches it, until you allow more.
    breaks: All other traffic in a namespace that had no NetworkPolicy.

  - setting: hardening_cluster_unmount_tokens
    value: true
    rule: node
    cis: [5.1.5, 5.1.6]
    reason: A pod gets a token only with a service account of its own.
    breaks: New pods that use the API as the service account `default`.

  - setting: hardening_cluster_private_proxy_files
    value: true
    rule: node
    cis: [4.1.3]
    reason: Only root can read kube-proxy's kubeconfig.
    breaks: Restarts kube-proxy, one node at a time, now and after each upgrade.

  - setting: hardening_nodes_private_cni_files
    value: true
    rule: node
    hosts: nodes
    cis: [1.1.9, 1.1.10]
    reason: Only root can read the network plugin's settings, which may hold a token.
    breaks: A plugin whose agent does not run as root.

# Kubespray's add-ons that can live outside kube-system, and the strictest level at which each is sure to run.
# MetalLB is absent because it labels its own namespace.
addons:
  - {switch: local_path_provisioner_enabled, variable: local_path_provisioner_namespace, namespace: local-path-storage, level: privileged}
  - {switch: local_volume_provisioner_enabled, variable: local_volume_provisioner_namespace, namespace: kube-system, level: privileged}
  - {switch: node_feature_discovery_enabled, variable: node_feature_discovery_namespace, namespace: node-feature-discovery, level: privileged}
  - {switch: vsphere_csi_enabled, variable: vsphere_csi_namespace, namespace: kube-system, level: privileged}
  - {switch: kube_network_plugin=custom_cni, variable: custom_cni_chart_namespace, namespace: kube-system, level: privileged}
  - {switch: registry_enabled, variable: registry_namespace, namespace: kube-system, level: baseline}
  - {switch: ingress_alb_enabled, variable: alb_ingress_controller_namespace, namespace: kube-system, level: baseline}
  - {switch: csi_snapshot_controller_enabled, variable: snapshot_controller_namespace, namespace: kube-system, level: baseline}
  - {switch: calico_apiserver_enabled, variable: "", namespace: calico-apiserver, level: baseline}
  - {switch: argocd_enabled, variable: argocd_namespace, namespace: argocd, level: baseline}
  - {switch: cert_manager_enabled, variable: cert_manager_namespace, namespace: cert-manager, level: baseline}
