---
# What Kubespray's templates expect its earlier tasks to have found out. Included, since an import would add a
# role's defaults to the play, and the templates must see only their own.
- name: Gather facts
  ansible.builtin.setup:
    gather_subset: ["!all"]
  timeout: 120

- name: Work out the addresses
  ansible.builtin.include_role:
    name: kubernetes_sigs.kubespray.network_facts

- name: Work out the paths
  ansible.builtin.include_role:
    name: kubernetes_sigs.kubespray.kubernetes.preinstall
    tasks_from: 0020-set_facts
  vars:
    _rendered_only_paths: true  # see plugin_utils/_cluster/needless.py
    addusers: {kube: {name: root}}  # noqa: var-naming[no-role-prefix] or the role would first create or change a user

- name: Work out the kubelet's cgroups
  ansible.builtin.include_role:
    name: kubernetes_sigs.kubespray.kubernetes.node
    tasks_from: facts
    apply:
      check_mode: false  # it only reads, and would skip its question to CRI-O
  vars:
    crio_status_command: crio status  # noqa: var-naming[no-role-prefix] otherwise set by the role that installs CRI-O
  when: "'k8s_cluster' in group_names"

- name: Work out the API server's names  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    apiserver_sans: "{{ _rendered_sans | flatten | select | unique }}"
    kubeadm_config_api_fqdn: "{{ apiserver_loadbalancer_domain_name if loadbalancer_apiserver is defined else omit }}"
  when: _layout_is_control_plane
