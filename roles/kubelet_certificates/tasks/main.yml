---
# The first control plane that answers does the work; the others find nothing pending, and only get the timer.
- name: Approve kubelet certificates, and leave a timer for their renewal  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: 15
  sprayguard.core.kubelet_approver:
    identities: "{{ hostvars | sprayguard.core.kubelet_identities(groups, _kubelet_certificates_removed) }}"
    awaited: "{{ [] if _kubelet_certificates_removed else _kubelet_certificates_awaited | default(ansible_play_batch) }}"
    config_dir: "{{ hostvars[item].kube_config_dir | default(kube_config_dir) }}"
    cert_dir: "{{ hostvars[item].kube_cert_dir | default(kube_cert_dir) }}"
    bin_dir: "{{ hostvars[item].bin_dir | default(bin_dir) }}"
    unit_dir: "{{ kubelet_certificates_unit_dir }}"
    server: "https://{{ _kubelet_certificates_address | ansible.utils.ipwrap }}:{{ kube_apiserver_port }}"
    timeout: "{{ kubelet_certificates_timeout }}"
  delegate_to: "{{ item }}"
  loop: "{{ groups.kube_control_plane | reject('in', _kubelet_certificates_removed) }}"
  run_once: true
  ignore_unreachable: true
  timeout: "{{ kubelet_certificates_timeout | int + 600 }}"
