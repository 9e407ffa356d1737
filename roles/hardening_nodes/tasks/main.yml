---
- name: Set owners and modes
  sprayguard.core.tighten_files:
    rules: "{{ _hardening_nodes_files }}"
  timeout: 300

- name: Run etcd as its own user, one member at a time
  sprayguard.core.etcd_unprivileged:
    script: "{{ lookup('ansible.builtin.file', 'etcd-prepare.sh', rstrip=false) }}"
    member: "{{ inventory_hostname }}"
    cert_dir: "{{ etcd_cert_dir }}"
    bin_dir: "{{ bin_dir }}"
    root: "{{ hardening_nodes_root }}"
    timeout: "{{ hardening_nodes_etcd_timeout }}"
  throttle: 1
  when: _hardening_nodes_etcd_user
  timeout: "{{ 10 * hardening_nodes_etcd_timeout | int + 600 }}"
