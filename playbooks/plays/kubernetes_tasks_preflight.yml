---
# Finds before the deploy what would stop kubernetes_tasks.yml after it.
- name: Check the settings for your own Kubernetes tasks
  hosts: kube_control_plane[0]
  gather_facts: false
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.layout
  tasks:
    - name: Check them only if the inventory names some
      when: kubernetes_tasks | default([], true) | length > 0
      vars:
        _kubernetes_tasks_missing: >-
          {{ [inventory_dir] | product([kubernetes_tasks] | flatten) | map('path_join') | reject('file') | list }}
      block:
        - name: Check that the task files exist
          ansible.builtin.assert:
            that: _kubernetes_tasks_missing | length == 0
            fail_msg: >-
              kubernetes_tasks names {{ _kubernetes_tasks_missing | join(', ') }}, which the controller does not have.
              Give an absolute path, or one relative to {{ inventory_dir }}.
            quiet: true

        - name: Check that the controller will have a kubeconfig
          ansible.builtin.assert:
            that: >-
              kubernetes_tasks_host | default('localhost', true) != 'localhost'
              or kubernetes_tasks_kubeconfig | default('', true) | length > 0
              or kubeconfig_localhost | default(false) | bool
              or (_layout_artifacts_dir ~ '/admin.conf') is file
            fail_msg: >-
              kubernetes_tasks would run on the controller, which gets no kubeconfig for this cluster.
              Set kubeconfig_localhost: true, or kubernetes_tasks_kubeconfig, or kubernetes_tasks_host.
            quiet: true
