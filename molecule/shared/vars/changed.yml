---
# Settings of every component that differ from the lab's, for `make e2e-change`
kube_apiserver_request_timeout: 2m0s
kube_apiserver_pod_eviction_not_ready_timeout_seconds: "240"
event_ttl_duration: 2h0m0s
audit_log_maxage: 45
kube_apiserver_etcd_compaction_interval: 10m0s
kube_controller_node_monitor_period: 4s
kube_controller_manager_leader_elect_lease_duration: 20s
kube_kubeadm_controller_extra_args: {concurrent-deployment-syncs: "7"}
kube_kubeadm_scheduler_extra_args: {kube-api-qps: "60"}
kube_scheduler_leader_elect_lease_duration: 21s
kubeadm_patches:
  - {target: kube-scheduler, patch: {metadata: {annotations: {example.com/team: platform}}}}
kubelet_max_pods: 120
kubelet_logfiles_max_nr: 7
kubelet_status_update_frequency: 12s
kubelet_custom_flags: [--registry-qps=9]
kube_proxy_sync_period: 45s
kube_proxy_client_burst: 12
etcd_snapshot_count: "90000"
etcd_max_request_bytes: "2097152"
etcd_compaction_retention: "6"
containerd_max_container_log_line_size: 32768
containerd_limit_open_file_num: 16000
containerd_base_runtime_spec_rlimit_nofile: 15000
