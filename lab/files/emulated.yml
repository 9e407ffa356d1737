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

discover_timeout: 60
hardening_nodes_etcd_timeout: 600
kubelet_certificates_timeout: 1200
kube_client_timeout: 180
scrub_timeout: 180
verify_timeout: 60
verify_wait: 900
verify_network_timeout: 600
