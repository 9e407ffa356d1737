---
- name: Read and resolve the keys
  ansible.builtin.import_tasks: check.yml

# Kubespray reads only the real names. As facts they outrank its lookups, and stay out of the fact cache.
- name: Pin the keys on the hosts of this run  # noqa: run-once[task] var-naming[no-role-prefix]
  ansible.builtin.set_fact: &pinned
    kubeadm_certificate_key_resolved: "{{ key_guard_resolved.kubeadm_certificate_key }}"
    kubeadm_certificate_key: "{{ key_guard_resolved.kubeadm_certificate_key }}"
    kube_encrypt_token: "{{ key_guard_resolved.kube_encrypt_token }}"
  run_once: true
  no_log: true

- name: Pin the keys on the nodes outside --limit  # noqa: run-once[task] var-naming[no-role-prefix]
  ansible.builtin.set_fact: *pinned
  delegate_to: "{{ item }}"
  delegate_facts: true
  loop: "{{ groups.k8s_cluster | difference(ansible_play_hosts_all) }}"
  run_once: true
  no_log: true
