---
# What the lab's inventory adds to inventory/sample. lab/mirror.py adds versions, addresses and checksums.
ansible_user: lab
ansible_python_interpreter: auto_silent
kubeconfig_localhost: true

# Kubespray's offline mode
kube_image_repo: "{{ registry_host }}"
docker_image_repo: "{{ registry_host }}"
nginx_image_tag: lab
containerd_registries_mirrors:
  - prefix: "{{ registry_host }}"
    server: "http://{{ registry_host }}"
    mirrors: []

# A node is a container: it cannot load kernel modules, raise its limits or lower OOM scores.
containerd_extra_runtime_args:
  restrict_oom_score_adj: true
containerd_base_runtime_spec_rlimit_nofile: 16384
kube_proxy_mode: iptables
kube_proxy_conntrack_max_per_core: 0

# The lab has no images for Calico, the DNS cache or the DNS autoscaler. Pods get a bridge and static routes.
kube_network_plugin: cni
enable_nodelocaldns: false
enable_dns_autoscaler: false
