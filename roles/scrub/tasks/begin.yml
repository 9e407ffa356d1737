---
- name: Note the operator's own join token
  ansible.builtin.set_fact:
    _scrub_kept_at_begin: "{{ _scrub_kept }}"

# Now, because Kubespray rewrites kubeadm-config.yaml, and a cleanup may not be given the variable.
- name: Record it on the nodes, so that no scrub revokes it
  sprayguard.core.scrub_node:
    stage: begin
    config_dir: "{{ _scrub_config_dir }}"
    cert_dir: "{{ _scrub_cert_dir }}"
    kept: "{{ _scrub_kept }}"
  when:
    - _scrub_kept | length > 0 or ('kube_control_plane' in group_names and inventory_hostname not in _scrub_new)
    - inventory_hostname not in _scrub_without_python
  ignore_unreachable: true  # Whether a run may go on without a host is for Kubespray to say.
  timeout: 120

# The conditions are those of Kubespray's kubeadm_etcd_node.yml. Its own upload is skipped under such a limit.
- name: Serve workers that fetch etcd's certificates while no control plane is in the run
  when:
    - _layout_etcd_in_pods
    - _scrub_control_planes | intersect(ansible_play_hosts) | length == 0
    - kube_network_plugin in ['calico', 'flannel', 'cilium'] or cilium_deploy_additionally
    - kube_network_plugin != 'calico' or calico_datastore == 'etcd'
    - kube_network_plugin != 'cilium' or cilium_identity_allocation_mode != 'crd'
  block:
    - name: Upload kubeadm-certs again, which an earlier scrub deleted
      ansible.builtin.command:
        argv:
          - "{{ hostvars[_scrub_control_planes[0]].bin_dir | default(_scrub_bin_dir) }}/kubeadm"
          - init
          - phase
          - upload-certs
          - --upload-certs
          - --skip-certificate-key-print
          - --config={{ _scrub_first_dir }}/kubeadm-config.yaml
          - --kubeconfig={{ _scrub_first_dir }}/admin.conf
      vars:
        _scrub_first_dir: "{{ hostvars[_scrub_control_planes[0]].kube_config_dir | default(_scrub_config_dir) }}"
      delegate_to: "{{ _scrub_control_planes[0] }}"
      run_once: true  # noqa: run-once[task]
      changed_when: true
      timeout: 300
