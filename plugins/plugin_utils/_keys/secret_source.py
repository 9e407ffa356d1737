"""Evaluates the variable that defines a secret, once, and without letting the password lookup write anything."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope, split_term
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.secret_choice import CacheFile, Configured
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

# Kubespray's own definitions, from its sample inventory and its control-plane role.
DEFAULTS = {
    "kubeadm_certificate_key": "{{ lookup('password', credentials_dir + "
    "'/kubeadm_certificate_key.creds length=64 chars=hexdigits') | lower }}",
    "kube_encrypt_token": "{{ lookup('password', credentials_dir + "
    "'/kube_encrypt_token.creds length=32 chars=ascii_letters,digits') }}",
}
PASSWORD_LOOKUP = ("password", "ansible.builtin.password", "ansible.legacy.password")


def evaluate(name: str, variables: Mapping[str, Any], loader: Any, *, is_extra: bool) -> Configured:
    """`variables` are one control plane's, not yet templated."""
    scope = Scope(loader, {name: DEFAULTS[name], **variables})
    templar = scope.templar
    files: list[CacheFile] = []

    def lookup(real: Callable[..., Any], plugin: str, *terms: Any, **options: Any) -> Any:
        if is_extra:
            raise RefusalError
        if plugin not in PASSWORD_LOOKUP or len(terms) != 1 or str(terms[0]).startswith("/dev/null"):
            return real(plugin, *terms, **options)
        path, parameters = split_term(templar.template(terms[0]))
        # On /dev/null the lookup makes a key of the right kind, and neither locks nor stores.
        made = real(plugin, f"/dev/null {parameters}".strip(), **options)
        fresh = made[0] if isinstance(made, list) else made
        file = Path(loader.path_dwim(path))
        key_cache.wait_for_lookup(file)
        files.append(CacheFile(file, str(fresh), key_cache.read(file)))
        return [files[-1].value] if isinstance(made, list) else files[-1].value

    scope.route_lookups(lookup)
    try:
        value = templar.template("{{ " + name + " }}", convert_data=False)
        if is_extra and value != templar.template("{{ " + name + " }}", convert_data=False):
            raise RefusalError
    except (AnsibleError, OSError, RefusalError) as error:
        if is_extra and _caused_by_refusal(error):
            raise RefusalError(
                f"{name} is a lookup or other changing value passed with -e, which makes it unpinnable: -e outranks "
                "every fact, so it cannot be pinned and would be evaluated again at each use. Define it in "
                "group_vars/k8s_cluster/, or pass the key itself with -e @file."
            ) from None
        cause = re.sub("[A-Za-z0-9]{24,}", "...", str(error))  # Jinja's errors quote the template
        raise RefusalError(f"{name} could not be evaluated: {cause}. Correct its definition.") from None
    if len(files) > 1:
        raise RefusalError(f"{name} is made of several password lookups. Define it with one.")
    text = "" if value is None else str(value)
    return Configured(name, text if is_extra else text.strip(), is_extra, files[0] if files else None)


def _caused_by_refusal(error: BaseException | None) -> bool:
    """Ansible wraps the errors of nested variables."""
    return error is not None and (isinstance(error, RefusalError) or _caused_by_refusal(error.__context__))
