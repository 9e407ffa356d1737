---
# Under every --tags: a kubelet that Kubespray has just configured serves nothing until this has run.
- name: Approve the kubelets' serving certificates
  hosts: k8s_cluster
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.layout
  tasks:
    - name: Approve requests that match the inventory
      ansible.builtin.include_role:
        name: sprayguard.core.kubelet_certificates
      when: _layout_is_hardened and _layout_approves_kubelets
