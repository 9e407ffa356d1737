---
- name: Work out what each host is
  ansible.builtin.set_fact:
    _compliance_roles: "{{ groups | sprayguard.core.compliance_roles(_layout_etcd_kind) }}"
  run_once: true  # noqa run-once[task]

- name: Get kube-bench onto the controller
  sprayguard.core.compliance_prepare:
    url: "{{ compliance_kube_bench_url }}"
    checksum: "{{ compliance_kube_bench_checksum }}"
    binary: "{{ compliance_kube_bench_binary }}"
    waivers: "{{ compliance_waivers }}"
    attestations: "{{ compliance_attestations }}"
    wants_proxy: "{{ kube_proxy_deployed }}"
  vars:
    ansible_timeout: 20
  when: _compliance_own_roles | length > 0
  any_errors_fatal: true
  register: _compliance_prepared

- name: Run kube-bench
  sprayguard.core.compliance_scan:
    archive: "{{ _compliance_prepared.scanner.path }}"
    roles: "{{ _compliance_own_roles }}"
    policies: "{{ 'control_plane' in _compliance_own_roles and inventory_hostname == _compliance_first_prepared }}"
    timeout: "{{ compliance_timeout }}"
  when: _compliance_prepared.scanner is defined
  register: _compliance_scanned

- name: See that the audit log gets entries
  sprayguard.core.compliance_probe:
    api:
      bin_dir: "{{ bin_dir }}"
      kubeconfig: "{{ kube_config_dir }}/admin.conf"
      sample: "{{ inventory_hostname == _compliance_first_running }}"
  when: _compliance_scanned.scan is defined and 'control_plane' in _compliance_own_roles
  register: _compliance_api

- name: See that Secrets are ciphertext in etcd
  sprayguard.core.compliance_probe:
    etcd:
      prefix: "{{ _compliance_storage.prefix | default('/registry') }}"
      revision: "{{ _compliance_storage.revision | default(0) }}"
  when: _compliance_scanned.scan is defined and 'etcd' in _compliance_own_roles
  register: _compliance_etcd

- name: List the cluster's roles, pods and namespaces
  sprayguard.core.compliance_objects:
    bin_dir: "{{ bin_dir }}"
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    timeout: "{{ compliance_timeout }}"
  when: "'control_plane' in _compliance_own_roles and inventory_hostname == _compliance_first_running"
  register: _compliance_objects

- name: Judge, and write the reports
  sprayguard.core.compliance_report:
    cluster: "{{ _layout_cluster_name }}"
    roles: "{{ _compliance_roles }}"
    host_etcd: "{{ not _layout_etcd_in_pods }}"
    folder: "{{ _layout_artifacts_dir }}"
    attestations: "{{ compliance_attestations }}"
    fail_on: "{{ compliance_fail_on }}"
  run_once: true  # noqa run-once[task]
