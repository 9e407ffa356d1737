---
_hardening_nodes_units: "{{ hardening_nodes_root }}/etc/systemd/system"
_hardening_nodes_etcd_user: "{{ _layout_etcd_is_native and hardening_nodes_etcd_unprivileged | bool }}"

# A fresh deploy has most of this already; a cluster that stock Kubespray built does not.
_hardening_nodes_files:
  - paths:
      - "{{ kube_config_dir }}"
      - "{{ kube_manifest_dir }}"
      - "{{ kube_script_dir }}"
      - "{{ hardening_nodes_root }}/etc/cni/net.d"
      - "{{ hardening_nodes_root }}/opt/cni/bin"
    owner: "{{ kube_owner }}"
  - paths: ["{{ kube_cert_dir }}"]
    owner: "{{ 'root' if kube_cert_group == 'root' else '' }}"
    group: "{{ 'root' if kube_cert_group == 'root' else '' }}"
    recurse: true
  - paths:
      - "{{ kube_manifest_dir }}/kube-apiserver.yaml"
      - "{{ kube_manifest_dir }}/kube-controller-manager.yaml"
      - "{{ kube_manifest_dir }}/kube-scheduler.yaml"
      - "{{ kube_manifest_dir }}/etcd.yaml"
      - "{{ kube_config_dir }}/admin.conf"
      - "{{ kube_config_dir }}/super-admin.conf"
      - "{{ kube_config_dir }}/controller-manager.conf"
      - "{{ kube_config_dir }}/scheduler.conf"
      - "{{ kube_config_dir }}/kubelet.conf"
      - "{{ kube_config_dir }}/kubelet-config.yaml"
      - "{{ hardening_nodes_root }}/var/lib/kubelet/config.yaml"
      - "{{ hardening_nodes_root }}/etc/etcd.env"
      - "{{ hardening_nodes_root }}/etc/etcd-events.env"
      - "{{ _hardening_nodes_units }}/kubelet.service"
      - "{{ _hardening_nodes_units }}/etcd.service"
      - "{{ _hardening_nodes_units }}/etcd-events.service"
    owner: root
    group: root
    at_most: "0600"
  - paths: "{{ [etcd_data_dir] if 'etcd' in group_names else [] }}"
    owner: etcd
    group: etcd
    at_most: "0700"
  - paths: "{{ [etcd_config_dir, etcd_cert_dir] if _hardening_nodes_etcd_user and etcd_owner | default('etcd') == 'root' else [] }}"
    owner: root
    recurse: true
  - "{{ _hardening_nodes_cni_files }}"
_hardening_nodes_cni_files:
  paths: "{{ _hardening_nodes_cni_folders if hardening_nodes_private_cni_files | bool else [] }}"
  owner: root
  group: root
  at_most: "0600"
  recurse: true
  only_files: true
_hardening_nodes_cni_folders: ["{{ hardening_nodes_root }}/etc/cni/net.d", "{{ hardening_nodes_root }}/var/lib/cni/networks"]

_hardening_nodes_additions:
  - serves: "{{ kube_config_dir }}"
    units:
      - timers.target.wants/sprayguard-kubelet-approver.timer
      - sprayguard-kubelet-approver.timer
      - sprayguard-kubelet-approver.service
  - serves: "{{ _hardening_nodes_units }}/etcd.service"
    units: [etcd.service.d/sprayguard.conf, etcd.service.d/prepare.sh]
  - serves: "{{ _hardening_nodes_units }}/etcd-events.service"
    units: [etcd-events.service.d/sprayguard.conf, etcd-events.service.d/prepare.sh]
