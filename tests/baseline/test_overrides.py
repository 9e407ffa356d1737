"""What devsec.hardening is told, so that it locks nobody out, lets nobody new in, and leaves Kubernetes working."""

from dataclasses import replace

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._baseline import overrides, sshd
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.keyed_nodes import Cluster
from tests.support.paths import ROOT

DEVSEC = ROOT / "devsec/roles"
needs_devsec = pytest.mark.skipif(not DEVSEC.exists(), reason="devsec.hardening is optional: run `make devsec`")
USUAL = """\
port 22
listenaddress [::]:22
listenaddress 0.0.0.0:22
revokedkeys none
authorizedkeyscommand none
authorizedkeysfile .ssh/authorized_keys .ssh/authorized_keys2
hostkey /etc/ssh/ssh_host_rsa_key
hostkey /etc/ssh/ssh_host_ed25519_key
"""


def host(settings=USUAL, given=None, **answers):
    usual = {"blocks": "", "revoked": "", "keys": "/etc/ssh/ssh_host_ed25519_key\r\n", "user": "deploy\r\n"}
    return overrides.Host("w1", given or {}, sshd.Server.parse(usual | answers | {"settings": settings}), "debian")


def test_the_usual_server_keeps_its_one_key_and_both_address_families():
    found = overrides.overrides(host())
    assert found["ssh_host_key_files"] == ["/etc/ssh/ssh_host_ed25519_key"]
    assert (found["ssh_listen_to"], found["sshd_custom_options"], found["os_ignore_users"]) == ([], [], ["deploy"])
    assert {"ssh_permit_root_login", "ssh_allow_tcp_forwarding", "ssh_server_password_login"}.isdisjoint(found)


def test_who_is_kept_out_stays_out():
    settings = "port 2222\nlistenaddress 10.0.0.5:2222\nallowusers a@10.0.0.2\nallowusers b\ndenygroups temps\n"
    settings += f"revokedkeys {sshd.REVOKED}\nauthorizedkeyscommand /bin/keys %u\n"
    found = overrides.overrides(host(settings, revoked="# note\n\nssh-ed25519 AAAA gone\n"))
    expected = {
        "ssh_server_ports": ["2222"],
        "ssh_listen_to": ["10.0.0.5:2222"],
        "ssh_allow_users": "a@10.0.0.2 b",
        "ssh_deny_groups": "temps",
        "ssh_server_revoked_keys": ["ssh-ed25519 AAAA gone"],
        "sshd_custom_options": ["authorizedkeyscommand /bin/keys %u"],
    }
    assert expected.items() <= found.items()


@pytest.mark.parametrize(
    ("user", "traits", "expected"),
    [
        ("root", {}, {"ssh_permit_root_login": "prohibit-password"}),
        ("root", {"has_password": True}, {"ssh_permit_root_login": "yes", "ssh_server_password_login": True}),
        ("me", {"is_jump": True}, {"ssh_allow_tcp_forwarding": "local"}),
        ("me", {"uses_su": True}, {"os_security_users_allow": ["change_user"]}),
        ("me", {"is_node": True}, {"os_filesystem_whitelist": ["sctp"], "hidepid_option": "0"}),
    ],
)
def test_each_way_of_working_is_kept(user, traits, expected):
    assert expected.items() <= overrides.overrides(replace(host(user=user), **traits)).items()


def test_the_inventory_wins_and_its_lists_are_joined():
    given = {"ssh_max_auth_retries": 1, "os_ignore_users": ["ops"], "sysctl_overwrite": {"net.ipv4.ip_forward": 0}}
    found = overrides.overrides(host(given=given))
    assert (found["ssh_max_auth_retries"], found["os_ignore_users"]) == (1, ["ops", "deploy"])
    assert set(overrides.LEFT_ALONE) - set(found["sysctl_unsupported_entries"]) == {"net.ipv4.ip_forward"}


@pytest.mark.parametrize(
    ("unfit", "words"),
    [
        (replace(host(), system="flatcar"), "runs flatcar for which there is no baseline"),
        (host(""), "gives no settings"),
        (host(blocks="Match Group sftponly\n\tMATCH  User backup\n"), "`MATCH User backup`, which the baseline would"),
        (host(f"port 22\nrevokedkeys {sshd.REVOKED}", revoked="SSHKRL\n\0\0\0\1"), "binary list of revoked keys"),
        (host(given={"os_ignore_users": "ops"}), "os_ignore_users is no list"),
    ],
)
def test_a_host_that_would_lose_something_is_refused(unfit, words):
    with pytest.raises(RefusalError, match=f"^w1.*{words}.*Nothing was changed"):
        overrides.overrides(unfit)


def test_blocks_that_the_inventory_has_taken_over_are_no_obstacle():
    assert overrides.overrides(host(blocks="Match User backup", given={"ssh_server_match_user": [{}]}))


@needs_devsec
def test_devsec_reads_every_variable_that_we_set():
    text = "".join(path.read_text() for path in DEVSEC.glob("[os]*_hardening/t*s/**/*.[jy]*"))
    everything = replace(host(user="root"), is_node=True, is_jump=True, has_password=True)
    assert [name for name in overrides.overrides(everything) if name not in text] == []
    defaults = yaml.safe_load((DEVSEC / "os_hardening/defaults/main.yml").read_text())
    assert set(overrides.LEFT_ALONE) <= defaults["sysctl_config"].keys()


@pytest.mark.kubespray
def test_preflight_never_lets_the_controller_itself_be_hardened(controller):
    run = controller.run("playbooks/preflight.yml", "-i", Cluster(controller, planes=1, hardening_os=True).save())
    words = "cp1 is not reached over SSH" if DEVSEC.exists() else "needs the collection devsec.hardening"
    assert (run.code, words in run.output) == (2, True), run.output
