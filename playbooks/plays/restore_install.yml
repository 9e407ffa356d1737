---
- name: Let Kubespray prepare the hosts and gather their facts
  ansible.builtin.import_playbook: "{{ 'internal_facts' | sprayguard.core.kubespray_playbook }}"
  when: (_restore_plan.install + _restore_plan.network) | length > 0 and not ansible_check_mode

- name: Install the programs that a host lacks
  hosts: kube_control_plane:etcd
  gather_facts: false
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Install the programs that a host lacks
      ansible.builtin.include_role:
        name: sprayguard.core.restore
        tasks_from: install
        apply: {tags: always}
      when: inventory_hostname in _restore_plan.install and not ansible_check_mode
