"""access.yml against a real API server and controller manager. What a file can do is found out by using it."""

import json
import shutil
import stat
import subprocess

import pytest
import yaml

from tests.support.apiserver import ApiServer
from tests.support.controller import LOCAL
from tests.support.network import free_port
from tests.support.paths import TOOLS
from tests.support.secrets import leaked

pytestmark = pytest.mark.kubespray
DEV = {"name": "dev@example.com", "cluster_role": "edit", "namespaces": ["shop"], "lifetime": "2h"}
AUDITOR = {"name": "auditor", "cluster_role": "view"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cp2")
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}
    (folder / "audit.yaml").write_text(json.dumps(policy))
    with ApiServer(folder, [f"--audit-policy-file={folder}/audit.yaml", f"--audit-log-path={folder}/audit.log"]) as api:
        api.start_signer()
        api.kubectl("create", "namespace", "shop")
        (folder / "manifests").mkdir()
        (folder / "manifests/kube-apiserver.yaml").write_text(f"    - --secure-port={api.port}\n")
        yield api


class Operator:
    """The inventory's first host is only etcd's, and its first control plane is dead."""

    def __init__(self, controller, server):
        self.controller, self.server = controller, server
        self.folder = controller.folder / "inventory/artifacts/access"
        live = {**LOCAL, **server.variables, "operator_lock_dir": str(controller.folder / "run")}
        dead = {"ansible_host": "127.0.0.1", "ansible_port": free_port(), "ansible_ssh_retries": 0}
        groups = {"etcd": {"e1": live}, "kube_control_plane": {"cp1": dead, "cp2": live}, "kube_node": {"cp2": None}}
        controller.write("inventory/hosts.yml", {name: {"hosts": hosts} for name, hosts in groups.items()})

    def run(self, people, *args, **variables):
        self.controller.write("inventory/group_vars/k8s_cluster.yml", {"access_users": people, **variables})
        run = self.controller.run("playbooks/access.yml", "-i", self.controller.folder / "inventory", *args)
        assert "Traceback" not in run.output, run.output
        return run

    def apply(self, people, *args, **variables):
        run = self.run(people, *args, **variables)
        assert run.code == 0, run.output
        return run.output

    def hand_out(self, person):
        """The copy that the person keeps."""
        copy = self.controller.tmp / f"copy-{len(list(self.controller.tmp.glob('copy-*')))}"
        return shutil.copy(self.folder / f"{person['name']}.conf", copy)

    def granted(self):
        kinds = "configmaps,clusterrolebindings,rolebindings,csr"
        return self.server.kubectl("get", kinds, "-A", "-l", "app.kubernetes.io/component=access", "-o", "yaml")


@pytest.fixture
def operator(controller, server):
    yield Operator(controller, server)
    server.kubectl("delete", "configmaps,clusterrolebindings,rolebindings", "-Al", "app.kubernetes.io/component=access")


def can(kubeconfig, *words):
    command = [TOOLS / "kubectl", f"--kubeconfig={kubeconfig}", "--cache-dir=/dev/null", *words]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0 or "forbidden" in ended.stderr.lower(), ended.stderr
    return ended.returncode == 0


def test_each_person_gets_their_rights_under_their_own_name(operator, server):
    before = operator.granted()
    assert "dev@example.com gets edit in shop" in operator.apply([DEV, AUDITOR], "--check")
    assert (operator.granted(), operator.folder.exists()) == (before, False)

    output = operator.apply([DEV, AUDITOR], "-vvv", "--diff")
    dev, auditor = map(operator.hand_out, (DEV, AUDITOR))
    assert can(dev, "create", "configmap", "made-by-dev") and not can(dev, "get", "pods", "-n", "default")
    assert can(auditor, "get", "pods", "-A") and not can(auditor, "get", "secrets")
    events = map(json.loads, (server.config_dir / "audit.log").read_text().splitlines())
    users = {event["user"]["username"] for event in events if event.get("objectRef", {}).get("name") == "made-by-dev"}
    assert users == {"dev@example.com"}
    assert [stat.S_IMODE(path.stat().st_mode) for path in (operator.folder, dev)] == [0o700, 0o600]
    assert not leaked(output, [yaml.safe_load(dev.read_text())["users"][0]["user"]["client-key-data"]])
    assert server.kubectl("get", "csr", "-o", "name") == ""

    before = operator.granted()
    assert "Nothing is to be changed" in operator.apply([DEV, AUDITOR])
    assert (operator.granted(), operator.hand_out(DEV).read_text()) == (before, dev.read_text())
    assert "  auditor: view in the whole cluster, until 20" in operator.apply(None, "--check")


def test_access_ends_at_once_and_a_name_that_is_given_again_does_not_bring_it_back(operator, server):
    operator.apply([DEV, AUDITOR])
    old, other = map(operator.hand_out, (DEV, AUDITOR))
    server.stop_signer()
    try:
        run = operator.run([AUDITOR, {"name": "new", "cluster_role": "view"}], access_timeout=10)
    finally:
        server.start_signer()
    assert run.code != 0 and "cp2: kube-controller-manager signed no certificate" in run.output, run.output
    assert not can(old, "get", "pods") and can(other, "get", "pods")
    assert [path.name for path in operator.folder.iterdir()] == ["auditor.conf"]

    operator.apply([{**DEV, "cluster_role": "cluster-admin"}, AUDITOR], "-e", "access_reissue=auditor")
    assert can(operator.hand_out(DEV), "get", "secrets") and can(operator.hand_out(AUDITOR), "get", "pods")
    assert not can(old, "get", "pods") and not can(other, "get", "pods")


def test_another_controller_changes_rights_and_keeps_the_files_that_are_out(operator):
    operator.apply([DEV])
    old = operator.hand_out(DEV)
    shutil.rmtree(operator.folder)
    balancer = {"address": "2001:db8::9", "port": 8383}
    operator.apply([{**DEV, "cluster_role": "view"}], loadbalancer_apiserver=balancer)
    assert can(old, "get", "pods") and not can(old, "get", "secrets")
    assert "server: https://[2001:db8::9]:8383" in operator.hand_out(DEV).read_text()


def test_a_binding_of_someone_elses_that_keeps_an_ended_file_alive_fails_the_run(operator, server):
    server.kubectl("create", "rolebinding", "by-hand", "--clusterrole=view", f"--user={DEV['name']}")
    assert "also has rights through default/by-hand" in " ".join(operator.apply([DEV]).split())
    old = operator.hand_out(DEV)
    run = operator.run([])
    assert run.code != 0 and "through default/by-hand" in run.output
    assert not can(old, "get", "pods")
    server.kubectl("delete", "rolebinding", "by-hand")
    assert "Nobody has access" in operator.apply([])


@pytest.mark.parametrize(
    ("people", "args", "words"),
    [
        (None, [], "access_users is not set"),
        ([{**AUDITOR, "cluster_role": "veiw"}], [], "there is no ClusterRole veiw"),
        ([AUDITOR], ["--limit", "cp1"], "No API server answered, so nobody's access was changed. cp1: "),
    ],
    ids=["no list", "no such role", "no answer"],
)
def test_a_refusal_changes_nothing(operator, people, args, words):
    before = operator.granted()
    run = operator.run(people, *args)
    assert run.code != 0 and words in run.output, run.output
    assert (operator.granted(), operator.folder.exists()) == (before, False)
