---
# Kubespray's cluster.yml up to kubeadm, which would make a new cluster. Included, so that other hosts skip it at once.
- name: Prepare the system, the container engine and the downloads
  ansible.builtin.include_role:
    name: "{{ _restore_role.role }}"
  collections: [kubernetes_sigs.kubespray]  # noqa: fqcn[keyword] a full name cannot hold a dash
  loop:
    - {role: kubernetes/preinstall, wanted: true}
    - {role: container-engine, wanted: "{{ deploy_container_engine }}"}
    - {role: download, wanted: "{{ not skip_downloads }}"}
    - {role: kubernetes/node, wanted: "{{ _layout_is_control_plane }}"}
    - {role: network_plugin/cni, wanted: "{{ _layout_is_control_plane and kube_network_plugin != 'none' }}"}
    - {role: etcdctl_etcdutl, wanted: "{{ _layout_is_etcd }}"}
  loop_control:
    loop_var: _restore_role
    label: "{{ _restore_role.role }}"
  when: _restore_role.wanted | bool

- name: Add etcd's user
  ansible.builtin.include_role:
    name: kubernetes_sigs.kubespray.adduser
  vars:
    user: "{{ addusers.etcd }}"  # noqa: var-naming[no-role-prefix]
  when: _layout_is_etcd and not (ansible_os_family is match('Flatcar|ClearLinux') or is_fedora_coreos)

# Last, since a later run takes these as the sign that nothing is missing.
- name: Install etcd and kubectl
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ bin_dir }}/{{ item.name }}"
    mode: "0755"
    remote_src: true
  loop:
    - {name: etcd, src: "{{ local_release_dir }}/etcd-v{{ etcd_version }}-linux-{{ host_architecture }}/etcd"}
    - {name: kubectl, src: "{{ downloads.kubectl.dest }}"}
  loop_control:
    label: "{{ item.name }}"
  when: _layout_etcd_is_native if item.name == 'etcd' else _layout_is_control_plane
  timeout: 300
