"""The checkout's fact cache keeps each inventory's hosts apart."""

from tests.support.controller import LOCAL


def test_two_clusters_with_the_same_host_name_keep_their_own_facts(controller):
    def seen(*inventory, note=None):
        tasks = [{"debug": {"msg": "SEEN {{ main_ip | default('nothing') }}"}}]
        tasks += [{"set_fact": {"main_ip": note, "cacheable": True}}] if note else []
        run = controller.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}], *inventory)
        assert run.code == 0, run.output
        return run.output.partition("SEEN ")[2].partition('"')[0]

    hosts = {"all": {"hosts": {"node1": LOCAL}}}
    one, beside = controller.write("one/hosts.yml", hosts), controller.write("two/staging.yml", hosts)
    other = controller.write("two/production.yml", hosts)
    (controller.folder / "link").symlink_to(one.parent)
    assert [seen("-i", path, note=path.name) for path in (one, other)] == ["nothing", "nothing"]
    controller.write("one/credentials/key.creds", "")
    controller.write("one/group_vars/all.yml", {})
    assert [seen("-i", path) for path in (controller.folder / "link", other, beside)] == [
        one.name,
        other.name,
        "nothing",
    ]
