---
- name: Check the kubeconfig, the identity and the Python client
  sprayguard.core.kube_client_open:
    kubeconfig: "{{ kube_client_kubeconfig }}"
    context: "{{ kube_client_context }}"
    ca_cert: "{{ kube_client_ca_cert }}"
    timeout: "{{ kube_client_timeout }}"
    task_files: "{{ _kube_client_files }}"
  register: kube_client_session
  timeout: "{{ 2 * kube_client_timeout | int + 120 }}"

- name: Use the private kubeconfig
  when: kube_client_session.folder is defined
  # An argument, since under Mitogen the environment alone leaves a task with the identity of the one before.
  module_defaults:
    group/kubernetes.core.k8s: &private
      kubeconfig: "{{ kube_client_session.kubeconfig }}"
    group/kubernetes.core.helm: *private
    kubernetes.core.k8s_cluster_info: *private
    kubernetes.core.k8s_json_patch: *private
    kubernetes.core.k8s_rollback: *private
    kubernetes.core.k8s_taint: *private
    sprayguard.core.k8s_query: *private
  environment: "{{ _kube_client_environment | combine(kube_client_session.environment) }}"
  block:
    - name: Check that kubernetes.core works with that client
      kubernetes.core.k8s_info:
        kind: Namespace
        name: kube-system
      register: kube_client_trial
      timeout: "{{ kube_client_timeout | int + 30 }}"
      # A refusal by RBAC is an answer too.
      failed_when:
        - not kube_client_trial.resources | default([])
        - "'is forbidden' not in kube_client_trial.msg | default('')"

    - name: Show what your tasks will use
      ansible.builtin.debug:
        msg: >-
          On {{ kube_client_session.host }}: kubeconfig {{ kube_client_session.source }},
          context {{ kube_client_session.context }}, server {{ kube_client_session.server }},
          user {{ kube_client_session.user }} in {{ kube_client_session.groups | join(', ') }},
          {{ kube_client_session.client }}

    - name: Run your tasks
      ansible.builtin.include_tasks: "{{ kube_client_file }}"
      loop: "{{ _kube_client_files }}"
      loop_control:
        loop_var: kube_client_file

  always:
    - name: Remove the private kubeconfig
      ansible.builtin.file:
        path: "{{ kube_client_session.folder }}"
        state: absent
      check_mode: false
      diff: false
      changed_when: false
      timeout: 120
