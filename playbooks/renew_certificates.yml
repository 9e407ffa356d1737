---
# Shows when each certificate expires, and renews those that are due. See docs/certificates.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: renew_certificates

- name: Renew the certificates that are due
  ansible.builtin.import_playbook: plays/renewal.yml

- name: Approve the kubelets' serving certificates
  ansible.builtin.import_playbook: plays/kubelet_certificates.yml
  when: _renew_certificates_done

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('renew_certificates' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: *job
    _job_has_changed: "{{ _renew_certificates_done }}"
