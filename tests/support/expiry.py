"""Makes a real cluster's certificates expire."""

import base64
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import swap
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

CERTIFICATES = "apiserver apiserver-kubelet-client front-proxy-client apiserver-etcd-client etcd/server etcd/peer"
FILES = [f"/etc/kubernetes/ssl/{name}.crt" for name in f"{CERTIFICATES} etcd/healthcheck-client".split()]
FILES += [f"/etc/kubernetes/{name}.conf" for name in ("admin", "controller-manager", "scheduler")]
FILES += [f"/etc/ssl/etcd/ssl/{kind}-{{}}.pem" for kind in ("member", "admin", "node")]
FILES += ["/root/.kube/config", "/var/lib/kubelet/pki/kubelet-client-current.pem"]
CA_KEYS = {
    "/etc/kubernetes/ssl/ca.key": "CN=kubernetes",
    "/etc/kubernetes/ssl/front-proxy-ca.key": "CN=front-proxy-ca",
    "/etc/kubernetes/ssl/etcd/ca.key": "CN=etcd-ca",
    "/etc/ssl/etcd/ssl/ca-key.pem": "CN=etcd-ca",
}


def ca_keys(cluster):
    hosts = [cluster.host(group[0]) for group in (cluster.control_planes, cluster.etcd)]
    held = {name: file for host in hosts for path, name in CA_KEYS.items() if (file := host.file(path)).exists}
    return {name: serialization.load_pem_private_key(file.content, None) for name, file in held.items()}


def expired(text, keys, end=None):
    inline = re.search(r"client-certificate-data: (\S+)", text)
    old = x509.load_pem_x509_certificate(base64.b64decode(inline[1]) if inline else text.encode())
    end = end or datetime.now(UTC) - timedelta(days=1)
    period = end - timedelta(days=365), end
    builder = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), old.serial_number, *period, [*old.extensions]
    )
    new = builder.sign(
        keys[old.issuer.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].rfc4514_string()], hashes.SHA256()
    )
    before, after = (certificate.public_bytes(serialization.Encoding.PEM).decode() for certificate in (old, new))
    return swap(text, {before: after})


def expire_all(cluster, end=None):
    """Yesterday, unless `end` says when."""
    keys = ca_keys(cluster)
    for name in cluster.hosts:
        for file in (cluster.host(name).file(path.format(name)) for path in FILES):
            if file.exists:
                cluster.write(name, file.path, expired(file.content_string, keys, end))
    kubeconfig = Path(os.environ["KUBECONFIG"])
    kubeconfig.write_text(expired(kubeconfig.read_text(), keys, end))


def expire_the_ca(cluster):
    """The same CA and key, with a period that is over, wherever the nodes trust it."""
    old = cluster.host(cluster.control_planes[0]).file("/etc/kubernetes/ssl/ca.crt").content_string
    successors = {old: expired(old, ca_keys(cluster))}
    for name in cluster.nodes:
        host = cluster.host(name)
        for path in host.check_output("sh -c %s", "ls /etc/kubernetes/*.conf /etc/kubernetes/ssl/ca.crt").split():
            cluster.write(name, path, swap(host.file(path).content_string, successors))
    kubeconfig = Path(os.environ["KUBECONFIG"])
    kubeconfig.write_text(swap(kubeconfig.read_text(), successors))
