---
# A namespace for a team: restricted pods only, and a quota. Copy this file into your inventory folder, and set
#
#   kubernetes_tasks: team_namespace.yml
#   kubeconfig_localhost: true
#
# in group_vars/k8s_cluster/. No task names a kubeconfig: each gets the checked, private one.
- name: Create the team's namespace
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: team-a
        labels:
          pod-security.kubernetes.io/enforce: restricted

- name: Limit what the team can use
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: ResourceQuota
      metadata:
        name: team
        namespace: team-a
      spec:
        hard:
          pods: "20"
          services.nodeports: "0"

- name: Confirm that the API server has the quota
  sprayguard.core.k8s_query:
    kind: ResourceQuota
    namespace: team-a
    name: team
    expected_count: 1
  when: not ansible_check_mode
