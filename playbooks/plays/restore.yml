---
- name: Put the backup in place
  hosts: kube_control_plane:etcd
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Put the backup in place
      ansible.builtin.import_role:
        name: sprayguard.core.restore
        tasks_from: replace
      when: not ansible_check_mode and not _restore_plan.is_rebuild

- name: Give the workers certificates that the restored cluster accepts
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Give new certificates to those that have another CA's
      ansible.builtin.include_role:
        name: sprayguard.core.rotate_ca
      vars:
        _rotate_ca_strays_only: true
      when: not ansible_check_mode and _restore_plan.has_rotated

    - name: Renew those that expired while the cluster was down
      ansible.builtin.include_role:
        name: sprayguard.core.renew_certificates
      vars:
        _renew_certificates_expired_only: true
      when: not ansible_check_mode

# So that none goes on from what it saw before. One that is down is for verify to report.
- name: Restart the workers' kubelets
  hosts: k8s_cluster:!kube_control_plane
  gather_facts: false
  ignore_unreachable: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Restart the kubelet, if it runs
      ansible.builtin.raw: if systemctl is-active --quiet kubelet; then systemctl restart kubelet; fi
      changed_when: true
      when: not ansible_check_mode
      timeout: 360
