"""Builds the command that comes next, as the one that cleans up, from this run's own command line."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from ansible import constants, context
from ansible.parsing.splitter import parse_kv
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import is_secret_name

# How to reach the hosts. What narrows a run (--limit, --tags, --start-at-task) is left out, so that all is swept.
OPTIONS = {
    "inventory": "-i",
    "remote_user": "-u",
    "connection": "-c",
    "private_key_file": "--private-key",
    "timeout": "-T",
    "ssh_common_args": "--ssh-common-args",
    "ssh_extra_args": "--ssh-extra-args",
    "sftp_extra_args": "--sftp-extra-args",
    "scp_extra_args": "--scp-extra-args",
    "ask_pass": "-k",
    "connection_password_file": "--connection-password-file",
    "become": "-b",
    "become_method": "--become-method",
    "become_user": "--become-user",
    "become_ask_pass": "-K",
    "become_password_file": "--become-password-file",
    "vault_ids": "--vault-id",
    "vault_password_files": "--vault-password-file",
    "ask_vault_pass": "--ask-vault-pass",
}


def _has_secret_name(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(is_secret_name(str(key)) or _has_secret_name(item) for key, item in value.items())
    return isinstance(value, list) and any(map(_has_secret_name, value))


def _extra_vars(argument: str, mask: Callable[[str], str]) -> tuple[str | None, list[str]]:
    """One -e argument without its secrets, and the names of those."""
    if argument.startswith("@"):
        return argument, []
    try:
        variables = yaml.safe_load(argument) if argument.startswith("{") else parse_kv(argument)
    except yaml.YAMLError:  # It may hold Ansible's own tags.
        return None, ["an -e argument"]
    secret = [k for k, v in variables.items() if _has_secret_name({k: v}) or mask(str(v)) != str(v)]
    if not secret:
        return argument, []
    rest = {key: value for key, value in variables.items() if key not in secret}
    return json.dumps(rest, default=str) if rest else None, secret


def cleanup_command(
    playbook: str, options: Mapping[str, Any], token_ids: Sequence[str], mask: Callable[[str], str]
) -> tuple[str, list[str]]:
    """The command, and what was left out of it for being secret."""
    words, left_out = ["ansible-playbook", playbook], []
    for option, flag in OPTIONS.items():
        given = options.get(option)
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                words.append(flag)
            elif value and mask(str(value)) != str(value):
                left_out.append(flag)
            elif value:
                words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    for argument in options.get("extra_vars") or ():
        kept, secret = _extra_vars(argument, mask)
        words += ["-e", kept] if kept else []
        left_out += secret
    if token_ids:
        words += ["-e", "scrub_token_ids=" + ",".join(token_ids)]
    return shlex.join(words), left_out


def from_here(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def playbook_name(name: str) -> str:
    return from_here(Path(__file__).resolve().parents[3] / "playbooks" / f"{name}.yml")


def command_for(name: str, token_ids: Sequence[str], mask: Callable[[str], str]) -> tuple[str, list[str]]:
    """`cleanup_command`, with the options of this run."""
    defaults = {
        "connection": constants.DEFAULT_TRANSPORT,
        "become_method": constants.DEFAULT_BECOME_METHOD,
        "inventory": ("/etc/ansible/hosts",),
    }
    options = {key: value for key, value in context.CLIARGS.items() if value != defaults.get(key)}
    options["inventory"] = [from_here(Path(source)) for source in options.get("inventory") or ()]
    command, left_out = cleanup_command(playbook_name(name), options, token_ids, mask)
    config = os.environ.get("ANSIBLE_CONFIG")
    return f"ANSIBLE_CONFIG={shlex.quote(config)} {command}" if config else command, left_out


def playbook_command(name: str) -> str:
    """For a task's message, which is masked on its way out."""
    return command_for(name, (), str)[0]
