---
kubelet_certificates_extra_names: []
kubelet_certificates_timeout: 180
kubelet_certificates_unit_dir: /etc/systemd/system
