"""The strategy that hands Kubespray its groups in another order."""

from tests.support.controller import LOCAL


def test_patterns_and_variables_follow_also_for_a_group_made_of_another(controller):
    planes = {"hosts": dict.fromkeys("abc")}
    inventory = {"all": {"vars": LOCAL}, "planes": planes, "etcd": {"children": {"planes": None}, "vars": {"own": "!"}}}
    show = {
        "ansible.builtin.debug": {
            "msg": "={{ inventory_hostname }} {{ (groups.etcd + groups.planes) | join }}{{ own }}"
        }
    }
    plays = []
    for order in ({"etcd": list("cab"), "planes": list("bca")}, {"etcd": [], "absent": []}, {}):
        variables = {"wanted": order, "sprayguard_groups": "{{ wanted }}"}
        plays += [{"hosts": "all", "strategy": "sprayguard.core.regroup", "vars": variables}]
        plays += [{"hosts": "etcd[0]", "tasks": [show]}]
    plays = [{**play, "gather_facts": False} for play in plays]
    run = controller.run(plays, "-i", controller.write("hosts.yml", inventory))
    assert run.output.count("no hosts matched") == 1
    assert 0 < run.output.find("=c cabbca!") < run.output.find("=a abcabc!"), run.output
