"""Makes a real cluster's certificates expire."""

import base64
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import swap
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

KUBERNETES = "ssl/apiserver.crt ssl/apiserver-kubelet-client.crt ssl/front-proxy-client.crt admin.conf"
FILES = [f"/etc/kubernetes/{name}" for name in f"{KUBERNETES} controller-manager.conf scheduler.conf".split()]
FILES += ["/root/.kube/config", "/var/lib/kubelet/pki/kubelet-client-current.pem", "/etc/ssl/etcd/ssl/member-{}.pem"]
CA_KEYS = {
    "CN=kubernetes": "/etc/kubernetes/ssl/ca.key",
    "CN=front-proxy-ca": "/etc/kubernetes/ssl/front-proxy-ca.key",
    "CN=etcd-ca": "/etc/ssl/etcd/ssl/ca-key.pem",
}


def expired(text, keys):
    inline = re.search(r"client-certificate-data: (\S+)", text)
    old = x509.load_pem_x509_certificate(base64.b64decode(inline[1]) if inline else text.encode())
    now = datetime.now(UTC)
    period = now - timedelta(days=366), now - timedelta(days=1)
    builder = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), old.serial_number, *period, [*old.extensions]
    )
    new = builder.sign(
        keys[old.issuer.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].rfc4514_string()], hashes.SHA256()
    )
    before, after = (certificate.public_bytes(serialization.Encoding.PEM).decode() for certificate in (old, new))
    return swap(text, {before: after})


def expire_all(cluster, files=FILES):
    first = cluster.host(cluster.control_planes[0])
    held = {name: file for name, path in CA_KEYS.items() if (file := first.file(path)).exists}
    keys = {name: serialization.load_pem_private_key(file.content, None) for name, file in held.items()}
    for name in cluster.nodes:
        for file in (cluster.host(name).file(path.format(name)) for path in files):
            if file.exists:
                cluster.write(name, file.path, expired(file.content_string, keys))
    kubeconfig = Path(os.environ["KUBECONFIG"])
    kubeconfig.write_text(expired(kubeconfig.read_text(), keys))


def expire_the_ca(cluster):
    """The same CA and key, with a period that is over, wherever the nodes trust it."""
    first = cluster.host(cluster.control_planes[0])
    keys = {"CN=kubernetes": serialization.load_pem_private_key(first.file(CA_KEYS["CN=kubernetes"]).content, None)}
    old = first.file("/etc/kubernetes/ssl/ca.crt").content_string
    successors = {old: expired(old, keys)}
    for name in cluster.nodes:
        host = cluster.host(name)
        for path in host.check_output("sh -c %s", "ls /etc/kubernetes/*.conf /etc/kubernetes/ssl/ca.crt").split():
            cluster.write(name, path, swap(host.file(path).content_string, successors))
    kubeconfig = Path(os.environ["KUBECONFIG"])
    kubeconfig.write_text(swap(kubeconfig.read_text(), successors))
