---
_renew_certificates_hosts: "{{ ansible_play_hosts | select('in', groups.k8s_cluster + _layout_core_hosts) }}"
_renew_certificates_renewed: "{{ _renew_certificates_signed.results | map(attribute='renewed', default={}) | combine }}"
