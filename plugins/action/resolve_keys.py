"""See modules/resolve_keys.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils import key_rules, secret_choice, secret_source
from ansible_collections.sprayguard.core.plugins.plugin_utils.host_view import HostView
from ansible_collections.sprayguard.core.plugins.plugin_utils.node_keys import FLAG, KEY_LENGTHS, Encryption, Node
from ansible_collections.sprayguard.core.plugins.plugin_utils.verdict import RefusalError, Verdict, printable


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"nodes"})
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        variables = task_vars or {}
        nodes = {item["name"]: _node(item) for item in self._task.args["nodes"]}
        hosts = {name: HostView(self._task, name) for name in variables["groups"].get("kube_control_plane", ())}
        if not hosts:
            return {"failed": True, "msg": "The group kube_control_plane is empty. List the control planes in it."}
        wanted = {name: _wanted(host) for name, host in hosts.items()}
        planes = [nodes[name] for name in hosts]
        verdict = key_rules.judge(planes, wanted)
        if verdict.refusals:
            return {"failed": True, "msg": printable(" ".join(verdict.refusals))}
        want = wanted[planes[0].name]
        try:
            certificate = secret_choice.choose_certificate_key(
                self._evaluate("kubeadm_certificate_key", hosts),
                key_rules.live_certificate_key(planes),
                verdict,
                is_partial_run=not set(hosts) <= set(variables["ansible_play_hosts_all"]),
            )
            token = secret_choice.choose_encryption_key(
                self._evaluate("kube_encrypt_token", hosts),
                key_rules.live_encryption_key(planes),
                verdict,
                KEY_LENGTHS.get(want.algorithm, (32,)),
            )
            if want.encrypt and token.configured.is_fresh:
                key_rules.refuse_new_key_for_old_data(list(nodes.values()))
            changes = [self._save(choice, verdict) for choice in (certificate, token)]
        except RefusalError as error:
            return {"failed": True, "msg": printable(str(error))}
        _tell(verdict, certificate, token)
        keys = {"kubeadm_certificate_key": certificate.key, "kube_encrypt_token": token.key}
        # Hidden only now, so that a refusal stays readable.
        return {"changed": any(changes), **wrap_var(keys), "_ansible_no_log": True}

    def _evaluate(self, name: str, hosts: dict[str, HostView]) -> secret_choice.Configured:
        views = list(hosts.values())
        host = next((view for view in views if name in view.raw), views[0])
        is_extra = name in self._task.get_variable_manager().extra_vars
        return secret_source.evaluate(name, host.raw, self._loader, is_extra=is_extra)

    def _save(self, choice: secret_choice.Choice, verdict: Verdict) -> bool:
        return choice.configured.is_fresh if self._task.check_mode else secret_choice.save(choice, verdict)


def _node(item: dict[str, Any]) -> Node:
    return Node(**{**item, "encryption": item["encryption"] and Encryption(**item["encryption"])})


def _wanted(host: HostView) -> key_rules.Wanted:
    default = key_rules.Wanted()
    return key_rules.Wanted(
        encrypt=boolean(host.get("kube_encrypt_secret_data", default.encrypt), strict=False),
        algorithm=host.get("kube_encryption_algorithm", default.algorithm),
        resources=host.get("kube_encryption_resources", default.resources) or [],
        own_config=host.item("kube_kubeadm_apiserver_extra_args", FLAG),
        staged=host.get("sprayguard_job", "") == "harden",
    )


def _tell(verdict: Verdict, *choices: secret_choice.Choice) -> None:
    for warning in verdict.warnings:
        Display().warning(printable(warning), formatted=True)
    for choice in choices:
        Display().display(printable(str(choice)))
