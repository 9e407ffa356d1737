---
# After a run of only some tags, neither the facts nor the settings are whole.
# Kubespray's scale.yml gathers too little of the control planes.
- name: Compare the nodes with the inventory
  hosts: >-
    k8s_cluster:etcd{{ ':!kube_control_plane'
    if (sprayguard_job | default('') | sprayguard.core.job).settles == 'workers' else '' }}
  gather_facts: false
  strategy: linear
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Compare the nodes with the inventory
      ansible.builtin.include_role:
        name: sprayguard.core.plan
        tasks_from: settle
      when:
        - (sprayguard_job | sprayguard.core.job).settles | length > 0 and _job_has_changed | default(true)
        - not ansible_check_mode and ansible_run_tags | list == ['all'] and ansible_skip_tags | length == 0
