"""Reading files as settings, judging a host, and putting the work in order."""

import json
import random

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._change import settings, variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import Change, carried_over, compare
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.host import Comparison, Found
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.plan import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.report import Differences
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.rendering import Rendered
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.usage import Usage
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, with_names

CONFIG = "/etc/kubernetes/kubelet-config.yaml"
CLUSTER = Cluster({"kube_control_plane": ["cp1", "cp2"], "etcd": ["cp1"], "kube_node": ["w1", "w2", "w3"]})


def differences(path, old, new):
    return [(c.setting, c.old, c.new, c.by) for c in compare("", path, *(settings.read(path, t) for t in (old, new)))]


def tree(rng, depth=3):
    if not depth or rng.random() < 0.3:
        return rng.choice([0, 1, True, None, "", "a", "b c", [], {}, ["a"], ["a", "b"], ["b", "a"]])
    if rng.random() < 0.3:
        return [{"name": name, "value": tree(rng, depth - 1)} for name in rng.sample("xyz", 2)]
    return {name: tree(rng, depth - 1) for name in rng.sample("abc", rng.randint(1, 2))}


def test_yaml_differs_when_its_content_does_and_not_by_its_form():
    rng = random.Random(19)
    for _ in range(400):
        one, other = ({"top": tree(rng, rng.randint(0, 3))} for _ in range(2))
        resaved = "\ufeff# a note\r\n" + yaml.safe_dump(one, default_flow_style=True).replace("\n", "\r\n")
        assert differences("a.yaml", yaml.safe_dump(one), resaved) == []
        is_same = json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
        assert bool(differences("a.yaml", yaml.safe_dump(one), yaml.safe_dump(other))) != is_same


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("kubelet.env", 'A="--v=2 \\\n--a=b \\\n"', 'A="--a=b --v=3"\r\n', [("--v", "2", "3", "apply.yml")]),
        ("kubelet.env", 'A="--v=2 -x"', 'A="--v=2"', [("A", "-x", None, "apply.yml")]),
        ("a.yaml", "a: {command: ['--etcd-servers=a,b']}", "a: {command: ['--etcd-servers=b,a']}", []),
        ("a.service", "[S]\nX=1\nX=2\n# a", "[S]\nX=1", [("X", "1 2", "1", "apply.yml")]),
        ("etcd.env", "ETCD_INITIAL_CLUSTER_STATE=new", "ETCD_INITIAL_CLUSTER_STATE=existing", []),
        ("etcd.env", "ETCD_NAME=a", "ETCD_NAME=b", [("ETCD_NAME", "a", "b", "cluster.yml")]),
        ("config.toml", 'root = "/a"', 'root="/b"', [("root", "/a", "/b", "upgrade_cluster.yml")]),
        ("kubelet-config.yaml", "cgroupDriver: a", "{}", [("cgroupDriver", "a", None, "upgrade_cluster.yml")]),
        (
            "kube-apiserver.yaml",
            "spec: {command: [a, --apiserver-count=3]}",
            "spec: {command: [a, --apiserver-count=5, --encryption-provider-config=/e]}",
            [("--encryption-provider-config", None, "/e", "harden.yml")],
        ),
        (
            "kubeadm-config.yaml",
            "kind: InitConfiguration\ncertificateKey: a\n---\nkind: C\napiServer: {certSANs: [a, b]}",
            "kind: InitConfiguration\n---\nkind: C\napiServer: {certSANs: [c, a]}",
            [
                ("apiServer.certSANs.c", None, "listed", "cluster.yml"),
                ("its copy of the settings", "outdated", "current", "apply.yml"),
            ],
        ),
    ],
)
def test_each_setting_is_named_with_the_playbook_that_may_change_it(path, old, new, expected):
    assert [one for one in differences(path, old, new) if one[0]] == expected


def test_a_node_keeps_the_lines_with_which_it_joined():
    old = "    - --etcd-certfile=/e/node-cp1.pem\n    - --initial-cluster=a,b\n    - --initial-cluster-state=existing\n"
    new = "    - --etcd-certfile=/e/node-cp2.pem\n    - --initial-cluster=b\n"
    assert carried_over(old, new + "    - --v=2\n") == old + "    - --v=2\n"
    assert "/f/node-cp2" in carried_over(old, new.replace("/e/", "/f/"))


@pytest.mark.parametrize(
    ("setting", "value"),
    [("--oidc-client-secret", "{}"), ("host.a.header.X-Key", "{}"), ("Environment", "P=http://me:{}@proxy")],
)
def test_secrets_are_masked(setting, value):
    masked = Change("", "", setting, None, value.format("hunter22")).masked(Mask())
    assert (masked.old, "masked" in masked.new, "hunter" in masked.new) == (None, True, False)


def judged(text="maxPods: 1", wanted="maxPods: 1", written=0, version="1.34.3", **seen):
    seen = {
        "node": "w1",
        "machine": "id",
        "files": {CONFIG: {"text": text, "written": written}},
        "versions": {"kubelet": version},
        "processes": {"kubelet": {"started": 100}},
        "unfinished": [],
        "record": {"variables": {}},
        **seen,
    }
    files = {"kubelet": [Rendered(CONFIG, wanted, "kubelet", "0600")]}
    return Comparison(NodeLayout(), files, {"kubelet": "1.34.3"}, {}, seen)


def test_an_edit_stays_known_as_one_until_the_file_is_right_again():
    right = judged()
    assert (right.judge().work, right.judge().changes) == ({}, [])
    edited = judged("maxPods: 5", record=right.record(True))
    assert [change.by_hand for change in edited.judge().changes] == [True]
    assert edited.record(True) == right.record(True)
    assert [change.by_hand for change in judged(wanted="maxPods: 5", record=right.record(True)).judge().changes] == [
        False
    ]


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        ({"written": 200}, "kubelet must restart: /etc/kubernetes/kubelet-config.yaml was written after it started"),
        ({"processes": {}}, "it is not running"),
        ({"unfinished": ["kubelet"]}, "a change is unfinished"),
        ({"text": "a: ["}, "it is not valid YAML"),
    ],
)
def test_what_is_not_in_effect_gets_a_step(seen, words):
    made = plan(Differences(CLUSTER, {"w1": judged(**seen).judge()}), ["20%"])
    assert (words in "\n".join(made.lines()), [stage.argument for stage in made.stages]) == (True, ["kubelet"])


@pytest.mark.parametrize(
    ("other", "status", "words"),
    [
        (Found(fault="silent"), "unknown", "UNKNOWN: silent"),
        (Found(has_joined=False), "changes", "Run cluster.yml first"),
        (judged(version="1.33.0").judge(), "changes", "Run upgrade_cluster.yml first"),
    ],
)
def test_nothing_is_applied_beside_what_is_unknown_or_must_come_first(other, status, words):
    found = Differences(CLUSTER, {"cp2": other, "w1": judged("maxPods: 5").judge()})
    made = plan(found, [1])
    assert (made.stages, found.report(made)["status"], words in "\n".join(made.lines())) == ([], status, True)


@pytest.mark.parametrize(("old", "shown"), [(None, 20), ("1", 50)])
def test_only_a_long_list_of_new_settings_is_cut_short(old, shown):
    changes = [Change("kubelet", "/file", f"setting{number}", old, "2") for number in range(50)]
    text = "\n".join(Differences(CLUSTER, {"w1": Found(changes=changes)}).lines())
    assert (text.count(" -> "), "and 30 more new settings" in text) == (shown, old is None)


def test_control_planes_go_alone_and_what_is_down_goes_first():
    hosts = {
        name: judged("maxPods: 5", **({"processes": {}} if name == "cp2" else {})).judge() for name in CLUSTER.hosts
    }
    (stage,) = plan(Differences(CLUSTER, hosts), [2]).stages
    assert stage.batches == [["cp2"], ["cp1"], ["w1", "w2"], ["w3"]]


def test_no_changes_is_said_only_with_a_deploy_on_record_and_the_same_nodes():
    def says_so(found):
        return "No changes." in Differences(CLUSTER, {"w1": found}).lines()

    with_stranger = judged().judge()
    with_stranger.nodes = ["w1", "w9"]
    assert list(map(says_so, (judged().judge(), judged(record={}).judge(), with_stranger))) == [True, False, False]


@pytest.mark.parametrize(
    ("now", "words"),
    [
        (judged("maxPods: 5"), ""),
        (judged("maxPods: 1"), ""),  # an interrupted run has got this far
        (judged("maxPods: 6"), "the settings on w1 have changed"),
        (judged("maxPods: 5", "maxPods: 2"), "the inventory of w1 has changed"),
        (judged("maxPods: 5", machine="other"), "changed"),
    ],
)
def test_a_saved_plan_holds_only_for_the_same_cluster_and_inventory(now, words):
    before = Differences(CLUSTER, {"w1": judged("maxPods: 5").judge()})
    saved = json.loads(json.dumps(before.report(plan(before, [1]))))
    try:
        Differences(CLUSTER, {"w1": now.judge()}).require_same(saved, "plan.json")
    except RefusalError as error:
        assert words and words in str(error)
    else:
        assert not words


@pytest.mark.parametrize("saved", [None, [], {"version": 1}, {"version": 1, "hosts": {"w1": 1}}, {"version": 2}])
def test_what_is_no_plan_is_refused(saved):
    with pytest.raises(RefusalError, match=r"is no plan|later Sprayguard"):
        Differences(CLUSTER, {}).require_same(saved, "plan.json")


def test_a_variable_changes_with_those_that_it_mentions_but_not_with_its_notation():
    given = {"a": "{{ b }}", "b": "{{ c | int }}", "c": 1, "d": "c", "e": "{{ lookup('env', 'X') }}", "serial": 1}
    before = variables.digests(given, lambda value: "one")
    assert variables.changed(before, variables.digests(given | {"c": "1", "serial": 2}, lambda value: "one")) == []
    assert variables.changed(before, variables.digests(given | {"c": 2}, lambda value: "two")) == ["a", "b", "c", "e"]


@pytest.mark.kubespray
def test_only_variables_whose_whole_effect_is_compared_count_as_judged():
    shown = ["kubelet_max_pods", "kube_apiserver_request_timeout", "etcd_snapshot_count", "kube_proxy_sync_period"]
    shown += ["kubeadm_patches", "containerd_registries_mirrors", "audit_log_maxage", "a_helper_of_the_operators"]
    hidden = [
        "metrics_server_enabled",
        "auto_renew_certificates",
        "calico_mtu",
        "upstream_dns_servers",
        "kube_proxy_mode",
    ]
    hidden += ["crio_registries", "backup_schedule", "node_labels", "supplementary_addresses_in_ssl_keys"]
    expected = dict.fromkeys(hidden, "cluster.yml") | {"runc_version": "upgrade_cluster.yml"}
    assert variables.unjudged([*shown, *expected], Usage()) == expected


def test_a_servers_address_is_followed_by_its_name():
    names = {"10.0.0.1": "cp1", "fd00::2": "cp2"}
    text = "https://10.0.0.1:6443 is down, as is https://[fd00::2]:6443, but not https://10.0.0.11:6443."
    assert with_names(text, names) == text.replace("3 is", "3 (cp1) is").replace("3,", "3 (cp2),")
