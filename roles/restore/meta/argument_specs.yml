---
argument_specs:
  main:
    short_description: Check that a backup can be restored onto the inventory's control planes and etcd members
    description:
      - Changes nothing. C(restore.yml) goes on with this role's other task files.
    options:
      restore_from:
        description: The backup's file on the controller.
        type: path
        default: ""
      restore_identity:
        description: >-
          The file with the private key, age's or SSH's. It may be in Ansible Vault.
          C(backup_identity.creds) in C(credentials_dir) by default.
        type: path
      restore_confirm:
        description: The backup's id, which C(--check) shows. Without it nothing is done.
        type: str
        default: ""
      restore_timeout:
        description: Seconds that etcd and the control plane get to come up.
        type: int
        default: 300
      restore_connect_timeout:
        description: Seconds to wait for an SSH connection before a host counts as dead.
        type: int
        default: 15
      restore_drill_bin_dir:
        description: A folder on the controller with etcd, etcdctl, etcdutl and kube-apiserver, for C(restore_drill.yml).
        type: path
        default: ""
      restore_drill_apiserver_url:
        description: >-
          Where the drill gets kube-apiserver, a URL or a file. By default it lies beside the kubelet,
          under Kubespray's C(dl_k8s_io_url).
        type: str
      restore_drill_apiserver_checksum:
        description: Its checksum, as C(sha256:DIGITS). Without one, the drill reads the file with C(.sha256) added to that name.
        type: str
        default: ""
