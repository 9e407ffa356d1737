---
# Stays a template until Kubespray's etcd role reads it. That role also reissues if any certificate is missing.
force_etcd_cert_refresh: >-  # noqa: var-naming[no-role-prefix]
  {{ steady_etcd_certificates.stdout | default('')
     | sprayguard.core.etcd_certificates_due(hostvars, groups['etcd'], etcd_cert_alt_names + etcd_cert_alt_ips) }}
