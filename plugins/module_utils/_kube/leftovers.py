"""What Kubespray leaves in its config folder: which files are spent, and which must stay but only for root.

Names are relative to `kube_config_dir` or `kube_cert_dir`. The scrub acts on these lists; the audit checks them.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

LOOSE_BITS = 0o077  # a file that must be private is loose if it has any of these

# In kube_config_dir. Read once by `kubeadm join`, and written anew before any later join.
JOIN_FILES = ("kubeadm-client.conf", "kubeadm-controlplane.yaml", "kubeadm-cert-controlplane.conf")

# In kube_config_dir, as shell patterns. Their backups are private too.
PRIVATE_IN_CONFIG_DIR = (
    "kubeadm-config.yaml",
    "admin.conf",
    "super-admin.conf",
    "controller-manager.conf",
    "scheduler.conf",
    "kubelet.conf",
    "bootstrap-kubelet.conf",
    "*.conf.old",
    # Cloud credentials, which only kubectl and Ansible read from here.
    "*-secret.yml",
    "cloud-sa.json",
    "cinder_cloud_config",
    "azure_csi_cloud_config",
    "vsphere-csi-cloud-config",
    "external-vsphere-cpi-cloud-config",
)

# In kube_cert_dir, likewise.
PRIVATE_IN_CERT_DIR = ("*.key", "*.key.old", "secrets_encryption.yaml")

# Ansible's `backup: true` appends .PID.YYYY-MM-DD@HH:MM:SS~
_BACKUP_SUFFIX = re.compile(r"\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~\Z")


def original_name(name: str) -> str:
    """Return the name of the file that `name` is Ansible's backup of, or else `name`."""
    return _BACKUP_SUFFIX.sub("", name)


def is_join_file(name: str) -> bool:
    """Whether this file of kube_config_dir is a join file or a backup of one, and so safe to delete."""
    return original_name(name) in JOIN_FILES


def must_be_private(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether this file should have PRIVATE_MODE, given the PRIVATE_IN_* list of its folder."""
    return any(fnmatchcase(original_name(name), pattern) for pattern in patterns)
