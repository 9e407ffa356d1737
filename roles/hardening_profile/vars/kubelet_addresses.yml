---
# Stays a template until Kubespray writes the kubelet's unit, when the facts have been gathered.
kubelet_secure_addresses: >-  # noqa: var-naming[no-role-prefix]
  {{ {} | sprayguard.core.kubelet_allow_list({}, [
       _hardening_profile_node_addresses | replace(' ', ','),
       kube_pods_subnets, kube_service_subnets, nodelocaldns_ip if enable_nodelocaldns | bool else '',
       loadbalancer_apiserver.address | default(''), kube_vip_address | default(''),
       apiserver_loadbalancer_domain_name | default('')]
     + _hardening_profile_pod_ranges | flatten
     + hardening_profile_kubelet_addresses | default([], true)
     + (nameservers | default([]) + upstream_dns_servers | default([]) + ansible_facts.dns.nameservers | default([])
        if loadbalancer_apiserver is defined else [])) }}

# The same for every host: see plugin_utils/_ansible/large_values.py
_hardening_profile_node_addresses: "{{ hostvars | sprayguard.core.kubelet_allow_list(groups, []) }}"

# Where a network plugin may put pods, or the node's own end of their network, outside kube_pods_subnets
_hardening_profile_pod_ranges:
  - "{{ calico_pool_cidr | default('') }}"
  - "{{ calico_pool_cidr_ipv6 | default('') }}"
  - "{{ _hardening_profile_cilium_ranges if kube_network_plugin == 'cilium' or cilium_deploy_additionally | bool else [] }}"
  - "{{ _hardening_profile_kube_ovn_ranges if kube_network_plugin == 'kube-ovn' else [] }}"
  - "{{ custom_cni_chart_values.ipam.operator.clusterPoolIPv4PodCIDRList | default([]) }}"
  - "{{ custom_cni_chart_values.ipam.operator.clusterPoolIPv6PodCIDRList | default([]) }}"
_hardening_profile_cilium_ranges:
  - "{{ cilium_pool_cidr | default('') }}"
  - "{{ cilium_pool_cidr_ipv6 | default(kube_pods_subnet_ipv6) if cilium_enable_ipv6 | default(ipv6_stack) | bool else '' }}"
  - "{{ cilium_extra_values.ipam.operator.clusterPoolIPv4PodCIDRList | default([]) }}"
  - "{{ cilium_extra_values.ipam.operator.clusterPoolIPv6PodCIDRList | default([]) }}"
_hardening_profile_kube_ovn_ranges:
  - "{{ kube_ovn_node_switch_cidr | default('100.64.0.0/16') if ipv4_stack | bool else '' }}"
  - "{{ kube_ovn_node_switch_cidr_ipv6 | default('fd00:100:64::/64') if ipv6_stack | bool else '' }}"
