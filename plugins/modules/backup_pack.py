# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: backup_pack
short_description: Put etcd's snapshot, or a host's files, into an encrypted file for the controller to fetch
description:
  - Internal to the role C(sprayguard.core.backup). Give either O(etcd) or O(roots).
  - In check mode it looks, and writes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  spool: {description: The file to write., type: path, required: true}
  secret: {description: Its key., type: str, required: true}
  host: {description: The host's name in the inventory., type: str, required: true}
  etcd: {description: "The member's C(bin_dir), C(endpoint) and C(tls) files.", type: dict}
  roots: {description: The files and folders to pack., type: list, elements: path}
  skipped: {description: Patterns of the paths to leave out., type: list, elements: str, default: []}
  paths:
    description: The host's C(bin_dir), C(config_dir), C(manifest), C(etcd_env) and C(etcd_data_dir).
    type: dict
    required: true
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Pack the PKI
  sprayguard.core.backup_pack:
    spool: /var/tmp/sprayguard-spool-cp1/spool
    secret: "{{ one_time_secret }}"
    host: cp1
    roots: [/etc/kubernetes]
    paths: "{{ paths }}"
"""

RETURN = """
found: {description: The entry for the backup's manifest., type: dict, returned: success}
size: {description: The bytes written., type: int, returned: unless in check mode}
"""

import os
import shutil
import tarfile
from typing import Any, Mapping
from urllib.parse import urlsplit

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import (
    encryption_config,
    loaded_encryption,
)
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError

SPARE = 256 << 20  # for etcd, which may share the disk


def pack_snapshot(params: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    etcdctl = Etcdctl(**params["etcd"])
    found = {"member": params["host"], **snapshots.status(etcdctl)}
    # In plain text only beside the database that it copies, and only during this call.
    data_dir = params["paths"]["etcd_data_dir"]
    scratch = os.path.join(data_dir, "sprayguard-snapshot")
    for folder in (data_dir, os.path.dirname(os.path.dirname(params["spool"]))):
        needed, free = 2 * found["size"] + SPARE, shutil.disk_usage(folder).free
        if free < needed:
            raise EtcdError(f"{folder} has {free >> 20} MB free, and the snapshot needs {needed >> 20} MB")
    if check_mode:
        return found
    shutil.rmtree(scratch, ignore_errors=True)
    os.mkdir(scratch, 0o700)
    try:
        found.update(snapshots.save(etcdctl, f"{scratch}/snapshot.db"))
        with spool.writing(params["spool"], params["secret"]) as tar:
            tar.add(f"{scratch}/snapshot.db", snapshots.MEMBER)
    finally:
        shutil.rmtree(scratch)
    return found


def key_fault(paths: Mapping[str, str], manifest: str) -> str:
    """Why the encryption configuration on disk may not read the snapshot."""
    path = manifests.flag(manifest, "encryption-provider-config")
    if not path:
        return ""
    on_disk = encryption_config(path).get("exact")
    if not on_disk:
        return f"{path} cannot be read"
    binary, kubeconfig = os.path.join(paths["bin_dir"], "kubectl"), os.path.join(paths["config_dir"], "admin.conf")
    try:
        kubectl = Kubectl(binary, kubeconfig, server=manifests.server(manifest), timeout=10, attempts=1)
        loaded = loaded_encryption(kubectl)
    except KubectlError:
        return ""  # An API server that is down will start with this file.
    return f"{path} is not the file that the API server loaded" if loaded not in (None, on_disk) else ""


def pack_files(params: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    paths = params["paths"]
    manifest, etcd = read(paths["manifest"]) or "", snapshots.settings(read(paths["etcd_env"]) or "")
    own_file = manifests.flag(manifest, "encryption-provider-config")
    roots = list(dict.fromkeys(os.path.normpath(root) for root in [*params["roots"], own_file] if root))
    listening = [urlsplit(url).hostname for url in etcd.get("ETCD_LISTEN_PEER_URLS", "").split(",")]
    addresses = {manifests.flag(manifest, "advertise-address"), *listening} - {"", None, "0.0.0.0", "::"}
    if not check_mode:
        with spool.writing(params["spool"], params["secret"]) as tar:
            host_files.pack(tar, params["host"], roots, params["skipped"])
    return {
        "roots": roots,
        "skipped": params["skipped"],
        "addresses": sorted(map(str, addresses)),
        "kube_version": manifests.version(manifest),
        "etcd_name": etcd.get("ETCD_NAME", ""),
        "etcd_peer_url": etcd.get("ETCD_INITIAL_ADVERTISE_PEER_URLS", ""),
        "etcd_wal_dir": etcd.get("ETCD_WAL_DIR", ""),
        "fault": key_fault(paths, manifest),
    }


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "spool": {"type": "path", "required": True},
            "secret": {"type": "str", "required": True, "no_log": True},
            "host": {"type": "str", "required": True},
            "etcd": {"type": "dict"},
            "roots": {"type": "list", "elements": "path"},
            "skipped": {"type": "list", "elements": "str", "default": []},
            "paths": {"type": "dict", "required": True},
        },
        required_one_of=[("etcd", "roots")],
        mutually_exclusive=[("etcd", "roots")],
        supports_check_mode=True,
    )
    params = module.params
    try:
        found = (pack_snapshot if params["etcd"] else pack_files)(params, module.check_mode)
        size = 0 if module.check_mode else os.path.getsize(params["spool"])
    except (EtcdError, NodeError, tarfile.TarError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, found=found, size=size)


if __name__ == "__main__":
    main()
