---
# An emulated processor is 10 to 20 times slower, and three machines share this one's cores.
etcd_heartbeat_interval: "1000"
etcd_election_timeout: "20000"
etcd_retries: 30
kubeadm_init_timeout: 1800s
kubeadm_join_timeout: 900s
discovery_timeout: 15m0s
control_plane_health_retries: 900
control_plane_node_become_ready_tries: 200
kube_apiserver_request_timeout: 3m0s
kube_controller_node_monitor_grace_period: 300s
kube_controller_manager_leader_elect_lease_duration: 120s
kube_controller_manager_leader_elect_renew_deadline: 100s
kube_scheduler_leader_elect_lease_duration: 120s
kube_scheduler_leader_elect_renew_deadline: 100s

# Each machine has one processor, since two that work on the same memory are much slower to emulate.
kubeadm_ignore_preflight_errors: [NumCPU]
kube_cpu_reserved: 0m
system_cpu_reserved: 0m
dns_cpu_requests: 20m

# Less to do while idle. Each probe is a TLS handshake, and each renewed lease a write to etcd.
kube_kubeadm_controller_extra_args: {leader-elect-retry-period: 20s}
kube_scheduler_leader_elect_extra_opts: {retryPeriod: 20s}
kubelet_custom_flags: [--housekeeping-interval=60s]
kubeadm_patches:
  - target: kube-apiserver
    patch:
      spec:
        containers:
          - name: kube-apiserver
            startupProbe: &starting {failureThreshold: 90}
            livenessProbe: &seldom {periodSeconds: 60, timeoutSeconds: 60}
            readinessProbe: &ready {periodSeconds: 20, timeoutSeconds: 60}
  - target: kube-controller-manager
    patch:
      spec:
        containers: [{name: kube-controller-manager, startupProbe: *starting, livenessProbe: *seldom}]
  - target: kube-scheduler
    patch:
      spec:
        containers: [{name: kube-scheduler, startupProbe: *starting, livenessProbe: *seldom, readinessProbe: *ready}]

discover_timeout: 60
hardening_nodes_etcd_timeout: 600
kubelet_certificates_timeout: 1200
kube_client_timeout: 180
scrub_timeout: 180
verify_timeout: 60
verify_wait: 900
verify_network_timeout: 600
