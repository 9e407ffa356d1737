---
# For nodes that have only the lab's mirror. lab/mirror.py adds versions, addresses and checksums.
kube_image_repo: "{{ registry_host }}"
docker_image_repo: "{{ registry_host }}"
quay_image_repo: "{{ registry_host }}"
nginx_image_tag: lab
containerd_registries_mirrors:
  - prefix: "{{ registry_host }}"
    server: "http://{{ registry_host }}"
    mirrors: []

# The nodes share one network, so kube-router needs no tunnels. The lab has no images for the DNS cache and autoscaler.
kube_network_plugin: kube-router
kube_router_extra_args:
  - --enable-overlay=false
  - --bgp-graceful-restart-deferral-time=30s  # or a node that joins soon after a run waits six minutes for its routes
enable_nodelocaldns: false
enable_dns_autoscaler: false
