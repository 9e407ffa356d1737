---
- name: Prepare for the scrub
  ansible.builtin.import_playbook: scrub_begin.yml

- name: Spare etcd a needless restart
  ansible.builtin.import_playbook: steady_etcd.yml

- name: Run Kubespray's cluster.yml
  ansible.builtin.import_playbook: "{{ 'cluster' | sprayguard.core.kubespray_playbook }}"
  vars:
    force_etcd_cert_refresh: true  # a name may have a new address
    # Kubespray would wait for a new control plane to be Ready before it has given it the network plugin's files.
    control_plane_node_become_ready_tries: 0
