---
- name: Harden the cluster's objects  # noqa: run-once[task]
  when: hardening_cluster_deny_traffic | bool or hardening_cluster_unmount_tokens | bool or hardening_cluster_private_proxy_files | bool
  run_once: true
  block:
    - name: Set network policies, default service accounts and kube-proxy's files
      sprayguard.core.harden_objects:
        deny_traffic: "{{ hardening_cluster_deny_traffic }}"
        unmount_tokens: "{{ hardening_cluster_unmount_tokens }}"
        private_proxy_files: "{{ hardening_cluster_private_proxy_files }}"
        skip_namespaces: "{{ hardening_cluster_skip_namespaces }}"
        exempt_namespaces: "{{ kube_pod_security_exemptions_namespaces | default([]) }}"
        may_break: "{{ _hardening_cluster_may_break | default(false) }}"
        kubectl: "{{ bin_dir }}/kubectl"
        kubeconfig: "{{ kube_config_dir }}/admin.conf"
      check_mode: "{{ ansible_check_mode or _hardening_cluster_is_preview | default(false) }}"
      register: _hardening_cluster_made
      timeout: 1800

    - name: Show the changes, and the workloads that they may break
      ansible.builtin.debug:
        msg: "{{ _hardening_cluster_made.plan or 'No network policy or service account needs a change, nor does kube-proxy.' }}"
