---
- name: Replace the data and the configuration, and start
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [prepare, stop, place, start]

- name: Renew the certificates that have expired since the backup
  ansible.builtin.include_role:
    name: sprayguard.core.renew_certificates
  vars:
    _renew_certificates_expired_only: true

- name: Wait for the cluster
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [wait]

- name: Give the network plugin its files on the control planes
  ansible.builtin.include_role:
    name: "{{ _restore_role }}"
    apply:
      environment: "{{ proxy_disable_env }}"
      tags: always
  collections: [kubernetes_sigs.kubespray]  # noqa: fqcn[keyword] as in install.yml
  loop: "{{ ([] if skip_downloads | bool else ['download']) + ['network_plugin'] }}"
  loop_control:
    loop_var: _restore_role
  when: inventory_hostname in _restore_plan.network

- name: Finish the restore
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [finish]
