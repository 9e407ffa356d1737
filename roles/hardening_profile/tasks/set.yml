---
# As facts they outrank Kubespray's defaults, and stay out of the fact cache. A value of the operator's is omitted.
- name: Set the profile's variables on each host  # noqa: run-once[task] var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    hardening_profile: "{{ hardening_profile_resolved.name }}"
    kube_encrypt_secret_data: "{{ item.value.kube_encrypt_secret_data | default(omit) }}"
    kubernetes_audit: "{{ item.value.kubernetes_audit | default(omit) }}"
    kube_apiserver_use_authentication_config_file: "{{ item.value.kube_apiserver_use_authentication_config_file | default(omit) }}"
    kube_apiserver_authentication_config_anonymous: "{{ item.value.kube_apiserver_authentication_config_anonymous | default(omit) }}"
    kube_kubeadm_apiserver_extra_args: "{{ item.value.kube_kubeadm_apiserver_extra_args | default(omit) }}"
    kube_apiserver_admission_control_config_file: "{{ item.value.kube_apiserver_admission_control_config_file | default(omit) }}"
    kube_apiserver_enable_admission_plugins: "{{ item.value.kube_apiserver_enable_admission_plugins | default(omit) }}"
    kube_apiserver_admission_event_rate_limits: "{{ item.value.kube_apiserver_admission_event_rate_limits | default(omit) }}"
    kube_pod_security_use_default: "{{ item.value.kube_pod_security_use_default | default(omit) }}"
    kube_pod_security_exemptions_namespaces: "{{ item.value.kube_pod_security_exemptions_namespaces | default(omit) }}"
    kube_controller_manager_bind_address: "{{ item.value.kube_controller_manager_bind_address | default(omit) }}"
    kube_scheduler_bind_address: "{{ item.value.kube_scheduler_bind_address | default(omit) }}"
    tls_min_version: "{{ item.value.tls_min_version | default(omit) }}"
    tls_cipher_suites: "{{ item.value.tls_cipher_suites | default(omit) }}"
    kubelet_rotate_server_certificates: "{{ item.value.kubelet_rotate_server_certificates | default(omit) }}"
    kubelet_csr_approver_enabled: "{{ item.value.kubelet_csr_approver_enabled | default(omit) }}"
    kubelet_systemd_hardening: "{{ item.value.kubelet_systemd_hardening | default(omit) }}"
    kubelet_pod_pids_limit: "{{ item.value.kubelet_pod_pids_limit | default(omit) }}"
    kubelet_seccomp_default: "{{ item.value.kubelet_seccomp_default | default(omit) }}"
    kube_owner: "{{ item.value.kube_owner | default(omit) }}"
    kube_cert_group: "{{ item.value.kube_cert_group | default(omit) }}"
    hardening_nodes_etcd_unprivileged: "{{ item.value.hardening_nodes_etcd_unprivileged | default(omit) }}"
    etcd_owner: "{{ item.value.etcd_owner | default(omit) }}"
    kube_pod_security_default_enforce: "{{ item.value.kube_pod_security_default_enforce | default(omit) }}"
    hardening_nodes_private_cni_files: "{{ item.value.hardening_nodes_private_cni_files | default(omit) }}"
    hardening_cluster_deny_traffic: "{{ item.value.hardening_cluster_deny_traffic | default(omit) }}"
    hardening_cluster_unmount_tokens: "{{ item.value.hardening_cluster_unmount_tokens | default(omit) }}"
    hardening_cluster_private_proxy_files: "{{ item.value.hardening_cluster_private_proxy_files | default(omit) }}"
  delegate_to: "{{ item.key }}"
  delegate_facts: true
  loop: "{{ hardening_profile_resolved.settings | dict2items }}"
  run_once: true
  no_log: true

- name: Take the kubelet's allowed addresses from the inventory
  ansible.builtin.include_vars: kubelet_addresses.yml
  when: "'kubelet_secure_addresses' in hardening_profile_resolved.settings[inventory_hostname] | default({})"
