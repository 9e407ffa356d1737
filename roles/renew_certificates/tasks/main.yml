---
- name: Read the certificates
  sprayguard.core.renewal_survey:
    files: "{{ _renew_certificates_files }}"
    signers:
      kubernetes: "{{ _renew_certificates_signing.kubernetes.signer }}"
      etcd: "{{ _renew_certificates_signing.etcd.signer }}"
    manifest: "{{ kube_manifest_dir }}/kube-apiserver.yaml"
    journal: "{{ _layout_state_dir }}/rollout-certificates.json"
  vars:
    ansible_ssh_timeout: 15
  when: inventory_hostname in _renew_certificates_hosts
  ignore_unreachable: true
  register: _renew_certificates_survey

- name: Show what expires when  # noqa: run-once[task]
  sprayguard.core.renewal_plan:
  run_once: true
  register: _renew_certificates_plan

- name: Note whether anything changes  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _renew_certificates_done: "{{ _renew_certificates_plan.is_needed and not ansible_check_mode }}"
  run_once: true

- name: Sign again what kubeadm does not manage  # noqa: run-once[task]
  sprayguard.core.renewal_step:
    step: sign
    ca: "{{ item }}"
  delegate_to: "{{ _renew_certificates_plan.signers[item] or inventory_hostname }}"
  loop: [kubernetes, etcd]
  when: _renew_certificates_done and _renew_certificates_plan.sign[item] | length > 0
  run_once: true
  register: _renew_certificates_signed

# On all members at once: with expired certificates none has a quorum until the others have theirs.
- name: Give etcd its certificates, and check what it serves
  sprayguard.core.renewal_step:
    step: etcd
  when:
    - not ansible_check_mode
    - _layout_is_etcd or _renew_certificates_plan.etcd[inventory_hostname] | default([]) | length > 0

- name: Renew, restart and check, one node at a time  # noqa: run-once[task]
  sprayguard.core.renewal_step:
    step: node
  delegate_to: "{{ item }}"
  loop: "{{ _renew_certificates_plan.order if _renew_certificates_done else [] }}"
  loop_control:
    break_when: _renew_certificates_node_result is failed or _renew_certificates_node_result is unreachable
  run_once: true
  register: _renew_certificates_node_result

- name: Refresh the controller's kubeconfig  # noqa: run-once[task]
  sprayguard.core.renewal_step:
    step: controller
  when: _renew_certificates_done
  run_once: true
