---
- name: Let a new etcd member start as its own user
  sprayguard.core.etcd_first_start:
    script: "{{ lookup('ansible.builtin.file', 'etcd-prepare.sh', rstrip=false) }}"
    data_dir: "{{ etcd_data_dir }}"
    bin_dir: "{{ bin_dir }}"
    root: "{{ hardening_nodes_root }}"
  when: _hardening_nodes_etcd_user and bin_dir is defined  # it may need facts, and the host may lack Python so far
