---
# First, since the hardened API servers accept only kubelets with a certificate from the cluster's CA.
- name: Harden the kubelets
  hosts: k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  serial: "{{ serial | default('20%') }}"
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Harden the kubelets
      ansible.builtin.import_role:
        name: sprayguard.core.harden
        tasks_from: kubelet
      when: not ansible_check_mode

- name: Harden the control planes, one at a time
  hosts: kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  serial: 1
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Harden the control planes, one at a time
      ansible.builtin.import_role:
        name: sprayguard.core.harden
        tasks_from: read
      when: not ansible_check_mode

- name: Turn encryption on, one control plane at a time
  hosts: kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  serial: 1
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Turn encryption on, one control plane at a time
      ansible.builtin.import_role:
        name: sprayguard.core.harden
        tasks_from: write
      when: not ansible_check_mode
