"""See modules/resolve_keys.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView, extra_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import Profile
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import rules, secret_choice, secret_source
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import FLAG, KEY_LENGTHS, Encryption, Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"nodes"})

    def act(self) -> dict[str, Any]:
        nodes = {item["name"]: _node(item) for item in self.args["nodes"]}
        hosts = {name: HostView(self._task, name) for name in self.variables["groups"].get("kube_control_plane", ())}
        if not hosts:
            raise RefusalError("The group kube_control_plane is empty. List the control planes in it.")
        wanted = {name: _wanted(host) for name, host in hosts.items()}
        planes = [nodes[name] for name in hosts]
        verdict = rules.judge(planes, wanted)
        if verdict.refusals:
            raise RefusalError(*verdict.refusals)
        if "sprayguard_job" in self.variables and self.job.profile is Profile.DEPLOY and not self.job.reorders:
            rules.refuse_empty_first(planes, [nodes[name] for name in self.cluster.etcd])
        want = wanted[planes[0].name]
        certificate = secret_choice.choose_certificate_key(
            self._evaluate("kubeadm_certificate_key", hosts),
            rules.live_certificate_key(planes),
            verdict,
            is_partial_run=not set(hosts) <= set(self.variables["ansible_play_hosts_all"]),
        )
        configured = self._evaluate("kube_encrypt_token", hosts)
        configured.is_superseded = "_key_guard_has_rotated" in self.variables
        token = secret_choice.choose_encryption_key(
            configured,
            rules.live_encryption_key(planes),
            verdict,
            KEY_LENGTHS.get(want.algorithm, (32,)),
        )
        if want.encrypt and token.configured.is_fresh:
            rules.refuse_new_key_for_old_data(list(nodes.values()))
        changes = [self._save(choice, verdict) for choice in (certificate, token)]
        self.warn(*verdict.warnings)
        self.tell(str(certificate), str(token))
        keys = {"kubeadm_certificate_key": certificate.key, "kube_encrypt_token": token.key}
        # Hidden only now, so that a refusal stays readable.
        return {"changed": any(changes), **wrap_var(keys), "_ansible_no_log": True}

    def _evaluate(self, name: str, hosts: dict[str, HostView]) -> secret_choice.Configured:
        views = list(hosts.values())
        host = next((view for view in views if name in view.raw), views[0])
        is_extra = name in extra_variables(self._task)
        return secret_source.evaluate(name, host.raw, self._loader, is_extra=is_extra)

    def _save(self, choice: secret_choice.Choice, verdict: Verdict) -> bool:
        if not boolean(self.value("key_guard_store_keys | default(true)")):
            secret_choice.leave_unsaved(choice, verdict)
            return False
        return choice.configured.is_fresh if self._task.check_mode else secret_choice.save(choice, verdict)


def _node(item: dict[str, Any]) -> Node:
    return Node(**{**item, "encryption": item["encryption"] and Encryption(**item["encryption"])})


def _wanted(host: HostView) -> rules.Wanted:
    default = rules.Wanted()
    return rules.Wanted(
        encrypt=boolean(host.get("kube_encrypt_secret_data", default.encrypt), strict=False),
        algorithm=host.get("kube_encryption_algorithm", default.algorithm),
        resources=host.get("kube_encryption_resources", default.resources) or [],
        own_config=host.item("kube_kubeadm_apiserver_extra_args", FLAG),
        staged=host.get("sprayguard_job", "") == "harden",
    )
