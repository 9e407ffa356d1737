---
# Runs the task files in the inventory variable `kubernetes_tasks`; see docs/kubernetes-tasks.md.
- name: Run your own Kubernetes tasks
  hosts: kube_control_plane[0]
  gather_facts: false
  tags: kubernetes_tasks
  roles:
    - role: kubernetes_sigs.kubespray.kubespray_defaults
    - role: sprayguard.core.layout
  vars:
    _kubernetes_tasks_host: "{{ kubernetes_tasks_host | default('localhost', true) }}"
    _kubernetes_tasks_default_kubeconfig: >-
      {{ _layout_artifacts_dir ~ '/admin.conf' if _kubernetes_tasks_host == 'localhost'
         else kube_config_dir ~ '/admin.conf' if _kubernetes_tasks_host in groups['kube_control_plane']
         else '' }}
  tasks:
    - name: Run them only if the inventory names some
      when: kubernetes_tasks | default([], true) | length > 0
      vars:
        kube_client_tasks: "{{ [inventory_dir] | product([kubernetes_tasks] | flatten) | map('path_join') | list }}"
        kube_client_kubeconfig: "{{ kubernetes_tasks_kubeconfig | default(_kubernetes_tasks_default_kubeconfig, true) }}"
        kube_client_ca_cert: "{{ _kubernetes_tasks_cluster_ca.content | b64decode }}"
      block:
        - name: Read the cluster's CA certificate
          ansible.builtin.slurp:
            src: "{{ kube_cert_dir }}/ca.crt"
          register: _kubernetes_tasks_cluster_ca
          timeout: 120

        - name: Run them on the controller, which never needs root
          ansible.builtin.include_role:
            name: sprayguard.core.kube_client
            apply:
              delegate_to: localhost
              become: false
          when: _kubernetes_tasks_host == 'localhost'

        - name: Run them on the chosen host
          ansible.builtin.include_role:
            name: sprayguard.core.kube_client
            apply:
              delegate_to: "{{ _kubernetes_tasks_host }}"
          when: _kubernetes_tasks_host != 'localhost'
