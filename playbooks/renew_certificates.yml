---
# Shows when each certificate expires, and renews those that are due. See docs/certificates.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Check that the job can run on this cluster
  ansible.builtin.import_playbook: plays/job_guard.yml
  vars: &job
    _operator_lock_job: renew_certificates

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars: *job

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml
  vars:
    sprayguard_job: renew_certificates

- name: Renew the certificates that are due
  ansible.builtin.import_playbook: plays/renewal.yml

- name: Approve the kubelets' serving certificates
  ansible.builtin.import_playbook: plays/kubelet_certificates.yml
  when: _renew_certificates_done

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  when: _renew_certificates_done
