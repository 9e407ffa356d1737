---
restore_from: ""
restore_identity: "{{ query('sprayguard.core.cluster', 'own_backup_key')[0] }}"
restore_confirm: ""
restore_timeout: 300
restore_connect_timeout: 15
restore_drill_bin_dir: ""
restore_drill_apiserver_url: "{{ dl_k8s_io_url }}/release/v{{ kube_version }}/bin/linux/{{ image_arch }}/kube-apiserver"
restore_drill_apiserver_checksum: ""
