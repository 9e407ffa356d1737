"""Ansible notices an undefined variable only when it renders it, which may be in a rare branch or a default."""

import re

from tests.support.paths import ROOT

SET_BY_ACTIONS = {"_rendered_kubelet_unit", "_rendered_root"}


def test_each_private_variable_that_is_used_is_defined():
    paths = [*ROOT.glob("roles/*/*/*.yml"), *ROOT.glob("playbooks/*.yml"), *ROOT.glob("playbooks/plays/*.yml")]
    text = "\n".join(path.read_text() for path in paths)
    defined = {*re.findall(r"^[ -]*(_\w+):", text, re.MULTILINE), *re.findall(r"(?:register|_var): (_\w+)", text)}
    assert set(re.findall(r"(?<![\w*/])_[a-z]\w+", text)) - defined == SET_BY_ACTIONS
