---
# Absolute, or a file called main.yml would be this role's own.
_kube_client_files: "{{ [playbook_dir] | product([kube_client_tasks] | flatten | select) | map('path_join') | list }}"
_kube_client_environment:
  KUBECONFIG: "{{ kube_client_session.kubeconfig }}"
  K8S_AUTH_KUBECONFIG: "{{ kube_client_session.kubeconfig }}"
