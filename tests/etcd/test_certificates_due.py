"""When etcd's certificates are issued again."""

import pytest
from ansible_collections.sprayguard.core.plugins.filter.etcd_certificates_due import etcd_certificates_due

from tests.support import pki

CA = pki.issue("etcd-ca")
HOST = {"main_ips": ["192.0.2.11"], "main_access_ips": ["192.0.2.11"], "etcd_access_address": "192.0.2.11"}
NAMES = ["localhost", "127.0.0.1", "::1", "cp1", "192.0.2.11", "etcd"]


def due(host=HOST, members=("cp1",), signer=CA, days=365):
    pem = CA.cert_pem + pki.issue("member", signer, days=days, names=NAMES).cert_pem
    return etcd_certificates_due(pem.decode().replace("\n", "\r\n"), {"cp1": host, "cp2": host}, members, ["etcd"])


def test_an_unchanged_cluster_keeps_them():
    assert not due()


@pytest.mark.parametrize(
    "change",
    [
        {"host": {**HOST, "main_access_ips": ["192.0.2.99"]}},
        {"host": {**HOST, "etcd_access_address": "cp1.example"}},
        {"host": {}},
        {"members": ("cp1", "cp2")},
        {"signer": pki.issue("etcd-ca")},
        {"days": 30},
    ],
)
def test_any_change_or_doubt_gets_new_ones(change):
    assert due(**change)


@pytest.mark.parametrize("pem", ["", "No such file", CA.cert_pem.decode()], ids=["empty", "text", "only the CA"])
def test_so_does_a_new_cluster(pem):
    assert etcd_certificates_due(pem, {"cp1": HOST}, ["cp1"], [])
