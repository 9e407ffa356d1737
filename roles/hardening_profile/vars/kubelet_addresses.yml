---
# Stays a template until Kubespray writes the kubelet's unit, when the facts have been gathered.
kubelet_secure_addresses: >-  # noqa: var-naming[no-role-prefix]
  {{ hostvars | sprayguard.core.kubelet_allow_list(groups, [
       kube_pods_subnets, kube_service_subnets, calico_pool_cidr | default(''), calico_pool_cidr_ipv6 | default(''),
       loadbalancer_apiserver.address | default(''), kube_vip_address | default(''),
       apiserver_loadbalancer_domain_name | default('')]
     + hardening_profile_kubelet_addresses | default([], true)
     + (nameservers | default([]) + upstream_dns_servers | default([]) + ansible_facts.dns.nameservers | default([])
        if loadbalancer_apiserver is defined else [])) }}
