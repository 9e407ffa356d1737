---
# The part of the profile that Kubespray has no variable for. Needs plays/profile.yml, and comes after Kubespray.
# A host that does not answer is for verify to report.
- name: Harden the nodes' files and etcd
  hosts: k8s_cluster:etcd
  gather_facts: false
  ignore_unreachable: true
  tags: [always, hardening]
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.layout
  tasks:
    - name: Set owners and modes, and take root away from etcd
      ansible.builtin.include_role:
        name: sprayguard.core.hardening_nodes
      when: _layout_is_hardened

- name: Harden the cluster's objects
  hosts: kube_control_plane
  gather_facts: false
  strategy: linear
  environment: "{{ proxy_disable_env }}"
  tags: [always, hardening]
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Set network policies and default service accounts
      ansible.builtin.import_role:
        name: sprayguard.core.hardening_cluster
      when: not ansible_check_mode  # a new cluster has no API to ask

- name: Approve the kubelets' serving certificates
  ansible.builtin.import_playbook: kubelet_certificates.yml

- name: Harden the operating system
  ansible.builtin.import_playbook: operating_system.yml
