---
# raw, since a new node may have no Python yet. Whether a run may go on without a host is for Kubespray to say.
- name: Let the certificates decide whether they are reissued
  when: query('ansible.builtin.varnames', '^force_etcd_cert_refresh$') | length == 0
  block:
    - name: Read the certificates from the member that issues them  # noqa: run-once[task]
      ansible.builtin.raw: cd {{ etcd_cert_dir | quote }} 2>/dev/null && cat {{ _steady_etcd_files | map('quote') | join(' ') }} 2>/dev/null; true
      delegate_to: "{{ groups['etcd'][0] }}"
      run_once: true
      check_mode: false
      changed_when: false
      ignore_unreachable: true
      register: steady_etcd_certificates
      timeout: 120

    - name: Compare them with the addresses once those are known
      ansible.builtin.include_vars: refresh.yml

# Kubespray restarts etcd if it has to set this mode itself. The profile takes the group's access away again.
- name: Give etcd's settings the mode that Kubespray expects
  ansible.builtin.raw: find /etc/etcd.env /etc/etcd-events.env -perm 0600 -group root -exec chmod 0640 {} + 2>/dev/null; true
  changed_when: false
  ignore_unreachable: true
  when: "'etcd' in group_names and _layout_is_hardened"
  timeout: 120
