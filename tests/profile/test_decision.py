"""The profile's layering, its refusals and its addresses."""

import random

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import addresses, decision, live
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.choice import chosen_profile
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Host
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.controls_page import PAGE, PROFILE, STRICT, page

PLUGINS = "kube_apiserver_enable_admission_plugins"


def plane(name="cp1", **given):
    return Host(name, {"kube_control_plane", "etcd"}, given)


def test_an_empty_inventory_gets_every_control():
    host = plane()
    assert decision.decide(PROFILE, [host]) == []
    assert host.overrides == {}
    assert set(host.settings) == {control.setting for control in PROFILE.controls if not control.stock}


def test_the_strict_profile_adds_to_cis_and_gives_way_to_preloaded_images():
    usual, strict, preloaded = plane(), plane(argocd_enabled=True), plane(download_run_once=True)
    assert decision.decide(PROFILE, [usual]) + decision.decide(STRICT, [strict, preloaded]) == []
    assert {name: value for name, value in strict.settings.items() if usual.settings.get(name) != value} == {
        PLUGINS: [*usual.settings[PLUGINS], "AlwaysPullImages"],
        "kube_pod_security_default_enforce": "restricted",
        "kube_pod_security_exemptions_namespaces": ["kube-system", "argocd"],
        **{control.setting: True for control in STRICT.controls[len(PROFILE.controls) :]},
    }
    assert (preloaded.settings[PLUGINS], list(preloaded.overrides)) == (usual.settings[PLUGINS], [PLUGINS])


def test_the_operators_value_always_wins_and_each_departure_is_listed():
    rng = random.Random(5)
    plain = [c for c in PROFILE.controls if c.rule == "equal" and isinstance(c.value, bool) and not c.needs]
    for _ in range(200):
        given = {c.setting: rng.choice([True, False, "true"]) for c in rng.sample(plain, 4)}
        host = plane(**given)
        decision.decide(PROFILE, [host])
        listed = "\n".join(decision.override_lines(PROFILE, [host]))
        assert not set(given) & set(host.settings)
        for control in (control for control in plain if control.setting in given):
            departs = (str(given[control.setting]).lower() == "true") != control.value
            assert (f"{control.label} on cp1" in listed) == departs


def test_lists_and_mappings_keep_the_operators_entries():
    host = plane(**{PLUGINS: ["PodNodeSelector"], "kube_kubeadm_apiserver_extra_args": {"v": "4"}})
    decision.decide(PROFILE, [host])
    assert {"PodNodeSelector", "PodSecurity"} <= set(host.settings[PLUGINS])
    assert set(host.settings["kube_kubeadm_apiserver_extra_args"]) == {"v", "service-account-extend-token-expiration"}


def test_oidc_is_not_switched_off():
    host = plane(kube_oidc_auth=True)
    assert decision.decide(PROFILE, [host]) == []
    assert "kube_apiserver_use_authentication_config_file" not in host.settings


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"kube_api_anonymous_auth": False}, "health probes would get 401"),
        ({PLUGINS: ["AlwaysPullImages"], "download_run_once": True}, "AlwaysPullImages"),
        ({"kube_network_plugin": "cilium", "cilium_ipam_mode": "eni"}, "which addresses pods get"),
        (
            {
                "kube_network_plugin_multus": True,
                "kube_kubeadm_apiserver_extra_args": {"service-account-extend-token-expiration": False},
            },
            "no pod could start after an hour",
        ),
        ({"kube_apiserver_admission_event_rate_limits": {}}, "EventRateLimit but no limits"),
        ({"kube_pod_security_exemptions_namespaces": ["mine"]}, "own pods in kube-system"),
        ({"kube_pod_security_default_enforce": "strict"}, "privileged, baseline or restricted"),
        ({"apiserver_extra_volumes": [{"mountPath": "/etc/kubernetes/"}]}, "a pod with both is invalid"),
        ({"tls_cipher_suites": ["TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"]}, "HTTP/2 needs one"),
        ({"kube_external_ca_mode": True}, "cannot sign"),
        ({"kube_feature_gates": ["RotateKubeletServerCertificate=false"]}, "Remove that gate"),
        (
            {"kubelet_secure_addresses": "localhost 192.0.2.0/28", "loadbalancer_apiserver": {"address": "192.0.2.99"}},
            "lacks the load balancer 192.0.2.99",
        ),
        ({"loadbalancer_apiserver": {"port": 6443}}, "has no IP address"),
    ],
)
def test_combinations_that_break_a_cluster_are_refused(given, words):
    (refusal,) = decision.decide(PROFILE, [plane(**given)])
    assert refusal.startswith("cp1: ")
    assert words in refusal


def test_settings_that_must_hold_for_the_whole_cluster():
    worker = Host("w1", {"kube_node"}, {"kubelet_rotate_server_certificates": False})
    uneven, unsigned = decision.decide(PROFILE, [plane(), plane("cp2", kubernetes_audit=False), worker])
    assert "kubernetes_audit differs between cp1 and cp2" in uneven
    assert "is off for w1" in unsigned


def test_the_profiles_name():
    assert chosen_profile([plane()]) == "none"
    assert chosen_profile([plane(), plane("cp2", hardening_profile=" CIS\r")]) == "cis"
    with pytest.raises(RefusalError, match="cp1: hardening_profile is 'stig'"):
        chosen_profile([plane(hardening_profile="stig")])
    with pytest.raises(RefusalError, match="one profile"):
        chosen_profile([plane(hardening_profile="cis"), plane("cp2", hardening_profile="none")])


def test_a_stock_control_plane_is_sent_to_harden_and_a_new_one_is_not():
    hosts = [plane(), plane("cp2")]
    decision.decide(PROFILE, hosts)
    stock = live.parse_flags("@apiserver     - kube-apiserver\r\n@apiserver     - --profiling=False\r\n")
    (refusal,) = live.live_refusals(PROFILE, hosts, {"cp1": stock, "cp2": {}})
    assert "on cp1 runs without" in refusal
    assert "Run harden.yml first" in refusal


def test_the_kubelet_may_reach_every_node_and_load_balancer_and_nothing_else():
    rng = random.Random(9)
    for _ in range(50):
        ips = [f"192.0.2.{number}" for number in rng.sample(range(1, 255), 6)]
        hostvars = {
            "a": {"ip": ips[0], "access_ip": ips[1]},
            "b": {"main_ips": [ips[2]]},
            "c": {"ansible_host": ips[3]},
        }
        groups = {"kube_control_plane": ["a"], "kube_node": ["b"], "etcd": ["c"]}
        allowed = addresses.kubelet_allow_list(
            hostvars, groups, ["10.233.64.0/18,fd85::/112", ips[4], "lb.example", ""]
        )
        assert [addresses.admits(allowed, ip) for ip in ips] == [True] * 5 + [False]
        assert addresses.admits(allowed, "fd85::1")


def test_the_reference_is_the_generated_one():
    assert PAGE.read_text() == page(), "run: .venv/bin/python -m tests.support.controls_page"


def firewalled(allowed, **more):
    given = {"kubelet_secure_addresses": allowed, "kube_pods_subnets": "10.233.64.0/18", **more}
    worker = Host("w1", {"kube_node"}, {"ansible_host": "192.0.2.9", **given})
    return " ".join(decision.decide(PROFILE, [plane(ip="192.0.2.1", **given), worker]))


@pytest.mark.parametrize(
    ("allowed", "words"),
    [
        ("192.0.2.1", "lacks localhost, the pods' range 10.233.64.0/18, w1's address 192.0.2.9."),
        ("localhost 10.233.64.0/18 192.168.10.110", "lacks cp1's address 192.0.2.1, w1's address 192.0.2.9."),
        ("localhost 10.233.64.0/24 192.0.2.0/24", "lacks the pods' range"),
        ("localhost,10.233.64.0/18,192.0.2.0/24", "lacks localhost"),
        (["localhost", "any"], "is not text"),
    ],
)
def test_a_stale_list_does_not_become_a_firewall(allowed, words):
    assert words in firewalled(allowed)


def test_a_list_that_is_whole_or_in_use_already_stays():
    assert firewalled("localhost link-local 10.0.0.0/8 192.0.2.0/24") == firewalled("any") == ""
    assert firewalled("192.168.10.110", kubelet_systemd_hardening=False) == ""
    assert firewalled("localhost 192.0.2.1", kubelet_systemd_hardening=True) == ""
    assert "lacks cp1's address" in firewalled("localhost 192.168.10.110", kubelet_systemd_hardening=True)


def notices(**given):
    host = plane(**given)
    decision.decide(PROFILE, [host])
    return " ".join(decision.notices(PROFILE, [host]))


def test_each_setting_that_the_profile_wakes_is_named_until_the_operator_confirms_it():
    assert notices() == ""
    for control in PROFILE.controls:
        for name in control.wakes:
            assert f"switches {control.setting} on, which puts your {name} into effect" in notices(**{name: "x"})
            assert notices(**{name: "x", control.setting: True}) == ""


def test_a_node_in_a_cloud_is_told_what_to_set_and_may_have_the_address_that_it_is_reached_by():
    assert "kubelet_certificates_extra_names" in notices(cloud_provider="external")
    assert notices(cloud_provider="external", kubelet_certificates_extra_names=[]) == ""
    hostvars = {name: {"ip": "10.0.0.1", "ansible_host": "192.0.2.7"} for name in ("metal", "cloud")}
    hostvars["cloud"]["cloud_provider"] = "external"
    found = addresses.kubelet_identities(hostvars, {"kube_node": list(hostvars)}, [])
    assert (found["metal"]["extra"], found["cloud"]["extra"]) == ([], ["192.0.2.7"])
