---
- name: Gather what the templates need
  ansible.builtin.include_role:
    name: sprayguard.core.rendered
    tasks_from: facts

# In a real run too: a setting that kubeadm refuses must stop it before the first change.
- name: Compare each node with the inventory
  sprayguard.core.harden_step:
    part: "{{ item }}"
  loop: "{{ ['kubelet', 'control_plane'] if _layout_is_control_plane else ['kubelet'] }}"
  check_mode: true
  changed_when: _harden_checking and _harden_planned.changed
  register: _harden_planned

- name: Note whether it will restart anything
  ansible.builtin.set_fact:
    _harden_restarts: "{{ _harden_planned.results | map(attribute='restart') | flatten }}"

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ _harden_planned.results | sprayguard.core.harden_plan }}"

- name: Show the order  # noqa: run-once[task]
  sprayguard.core.harden_stages:
    restarts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '_harden_restarts'))) }}"
    serial: "{{ serial | default('20%') }}"
  run_once: true
  register: _harden_plan

- name: Look for workloads that Pod Security would reject
  when:
    - inventory_hostname == first_kube_control_plane
    - kube_pod_security_use_default | default(false) | bool
  block:
    - name: List them
      sprayguard.core.pod_security_preview:
        level: "{{ kube_pod_security_default_enforce | default('baseline') }}"
        exempt_namespaces: "{{ kube_pod_security_exemptions_namespaces | default(['kube-system']) }}"
        exempt_runtime_classes: "{{ kube_pod_security_exemptions_runtime_class_names | default([]) }}"
        kubectl: "{{ bin_dir }}/kubectl"
        kubeconfig: "{{ kube_config_dir }}/admin.conf"
        servers: "{{ _rendered_servers }}"
      register: _harden_preview
      timeout: 1800

    - name: Show the workloads whose next pods Pod Security will reject
      ansible.builtin.debug:
        msg: "{{ _harden_preview.lines }}"
