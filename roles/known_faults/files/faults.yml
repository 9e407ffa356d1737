---
# Known faults of the pinned Kubespray. docs/known-faults.md is generated from this file: python -m tests.support.faults_page
#
# upstream    the number of the issue or pull request in kubernetes-sigs/kubespray
# when        tests that must all hold, on a host's variables with kubespray_defaults and the profile. `system` has the
#             host's version of `cgroup` and of any `etcd`.
# each_host   tested on each host of the run, not on the first control plane alone
# jobs        the playbooks that meet it besides preflight; without this, every deploy
# refuses     stops the run; without this, a warning
# mend        variables that avoid it, which are set unless the operator has set one
# evidence    a `file` of Kubespray's, and a text that it `has` or `lacks` as long as the fault is there
version: 1
faults:
  - id: cilium-owner
    upstream: 13378
    each_host: true
    when:
      - kube_network_plugin == 'cilium' or cilium_deploy_additionally
      - "'k8s_cluster' in group_names and cni_bin_owner | default(kube_owner) != 'root'"
    effect: Cilium's pods do not start unless root owns /opt/cni/bin
    remedy: "Set cni_bin_owner: root"
    refuses: true
    mend: {cni_bin_owner: root}
    evidence: {file: roles/network_plugin/cni/defaults/main.yml, has: 'cni_bin_owner: "{{ kube_owner }}"'}

  - id: cilium-gateway-api
    upstream: 13223
    when:
      - kube_network_plugin == 'cilium' or cilium_deploy_additionally
      - cilium_gateway_api_enabled | default(false) and gateway_api_enabled and gateway_api_channel == 'standard'
      - cilium_version is version('1.20.0', '<') and gateway_api_version is version('1.5.0', '>=')
    effect: Before Cilium 1.20, its operator crashes on the standard channel of Gateway API 1.5 and later
    remedy: "Set gateway_api_version: 1.4.1, or gateway_api_channel: experimental"
    refuses: true
    evidence: {file: roles/network_plugin/cilium/tasks/check.yml, lacks: gateway_api_version}

  - id: cilium-operator-image
    upstream: 13270
    when:
      - kube_network_plugin == 'cilium' or cilium_deploy_additionally
      - download_run_once or not cilium_operator_image_repo.startswith('quay.io/')
    effect: Kubespray fetches and lists the image cilium/operator, but Cilium's chart asks for cilium/operator-generic
    remedy: Put operator-generic where the nodes can pull it
    evidence: {file: roles/kubespray_defaults/defaults/main/download.yml, has: 'repo: "{{ cilium_operator_image_repo }}"'}

  - id: flannel-nftables
    upstream: 13291
    when: [kube_network_plugin == 'flannel', kube_proxy_mode == 'nftables']
    effect: Flannel goes on using iptables while kube-proxy uses nftables
    remedy: "Set kube_proxy_mode: iptables, or make sure that the nodes have both"
    evidence: {file: roles/network_plugin/flannel/templates/cni-flannel.yml.j2, lacks: EnableNFTables}

  - id: strict-arp
    upstream: 13228
    when:
      - metallb_enabled or (kube_vip_enabled and kube_vip_arp_enabled | default(false))
      - kube_proxy_mode == 'ipvs' and not kube_proxy_strict_arp | default(false)
    jobs: [cluster, upgrade_cluster]
    effect: With MetalLB or kube-vip's ARP mode, Kubespray stops halfway for want of strict ARP, even if kube-proxy is removed
    remedy: "Set kube_proxy_strict_arp: true"
    refuses: true
    evidence: {file: roles/kubernetes-apps/metallb/tasks/main.yml, lacks: kube_proxy_remove}

  - id: no-network-plugin
    upstream: 13280
    when: ["kube_network_plugin in ['cni', 'none']"]
    jobs: [cluster, upgrade_cluster]
    effect: Any run after the first waits for the control planes to be Ready, and fails while there is no pod network
    remedy: Install your network plugin before you run this again
    evidence: {file: roles/kubernetes/control-plane/tasks/kubeadm-secondary.yml, lacks: kube_network_plugin}

  - id: approver-without-network
    upstream: 10320
    when:
      - kube_network_plugin == 'none'
      - kubelet_csr_approver_enabled | default(kubelet_rotate_server_certificates)
    jobs: [cluster, upgrade_cluster]
    effect: Helm waits for Kubespray's approver of kubelet certificates, whose pods cannot start without a pod network
    remedy: "Set kube_network_plugin: cni, or leave the approval to the hardening profile"
    evidence: {file: roles/kubernetes-apps/kubelet-csr-approver/meta/main.yml, has: "kube_network_plugin != 'cni'"}

  - id: approver-behind-proxy
    upstream: 11095
    when:
      - https_proxy | default('')
      - kubelet_csr_approver_enabled | default(kubelet_rotate_server_certificates)
    jobs: [cluster, upgrade_cluster]
    effect: Helm installs Kubespray's approver of kubelet certificates without no_proxy, and so asks the proxy for the API
    remedy: "Set kubelet_csr_approver_enabled: false, and leave the approval to the hardening profile"
    evidence: {file: roles/kubernetes-apps/kubelet-csr-approver/meta/main.yml, lacks: proxy_env}

  - id: anonymous-upgrade
    upstream: 13410
    when: [remove_anonymous_access]
    jobs: [upgrade_cluster]
    effect: With remove_anonymous_access, an upgrade often fails because it asks an API server that is still restarting
    remedy: If it does, run the upgrade again
    evidence: {file: roles/kubernetes/control-plane/tasks/kubeadm-upgrade.yml, has: Remove binding to anonymous user}

  - id: renewal-every-time
    upstream: 13413
    when: [auto_renew_certificates | default(false)]
    effect: Kubespray's timer renews all certificates and restarts the control plane each time it fires, whatever their age
    remedy: Choose a quiet hour in auto_renew_certificates_systemd_calendar, or use renew_certificates.yml instead
    evidence: {file: roles/kubernetes/control-plane/templates/k8s-certs-renew.sh.j2, has: NextElapseUSecRealtime}

  - id: registry-auth
    upstream: 12664
    when:
      - container_manager == 'containerd' and containerd_registry_auth is defined and containerd_registry_auth
      - containerd_version is version('2.0.0', '>=')
    effect: From containerd 2.0 on, Kubespray ignores containerd_registry_auth, so pulls from those registries are refused
    remedy: Give the credentials as a header in containerd_registries_mirrors
    evidence: {file: roles/container-engine/containerd/templates/config.toml.j2, lacks: containerd_registry_auth}

  - id: control-plane-eviction
    upstream: 13400
    when: ["eviction_hard_control_plane | default({})"]
    effect: Kubespray ignores eviction_hard_control_plane
    remedy: Set eviction_hard in group_vars/kube_control_plane
    evidence: {file: roles/kubernetes/node/templates/kubelet-config.v1beta1.yaml.j2, lacks: eviction_hard_control_plane}

  - id: cgroup-v1
    upstream: 12812
    each_host: true
    when:
      - system.cgroup == 'v1' and 'k8s_cluster' in group_names
      - kubelet_fail_cgroup_v1 | bool and kube_version is version('1.35.0', '>=')
    effect: From Kubernetes 1.35 on, the kubelet does not start on a host with cgroup v1
    remedy: "Boot the host with cgroup v2, or set kubelet_fail_cgroup_v1: false"
    refuses: true
    evidence: {file: roles/kubernetes/preinstall/tasks/0040-verify-settings.yml, lacks: kubelet_fail_cgroup_v1}

  - id: etcd-too-old
    upstream: 12634
    each_host: true
    when:
      - system.etcd and _layout_etcd_is_native
      - system.etcd is version('3.5.26', '<') and etcd_version is version('3.6.0', '>=')
    jobs: [cluster, upgrade_cluster]
    effect: etcd must be 3.5.26 or later before it goes to 3.6, and Kubespray finds that out only halfway
    remedy: Upgrade to Kubernetes 1.34 first, which brings such an etcd
    refuses: true
    evidence: {file: roles/etcd/tasks/clean_v2_store.yml, has: 3.5.26}
