"""Compiled templates are shared, and nothing that a template renders is."""

import os
import random

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.template import AnsibleEnvironment, Templar
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.template_cache import TemplateCache
from jinja2 import nodes


def render(source, overrides=None, **variables):
    return Templar(DataLoader(), variables).template(source, overrides=overrides)


@pytest.fixture
def cache(monkeypatch):
    """Installed for one test. `compiled` lists the sources that reached Jinja's compiler."""
    cache, real = TemplateCache(), AnsibleEnvironment.compile
    cache.compiled = []

    def noting(environment, source, *args, **kwargs):
        cache.compiled.append(source)
        return real(environment, source, *args, **kwargs)

    monkeypatch.setattr(AnsibleEnvironment, "compile", noting)
    for node in (nodes.Filter, nodes.Test):
        monkeypatch.setattr(node, "as_const", node.as_const)
    cache.install(AnsibleEnvironment)
    return cache


def test_a_template_is_compiled_once_and_rendered_each_time(cache):
    assert [render("n={{ n + 1 }}", n=n) for n in (1, 2)] == ["n=2", "n=3"]
    assert len(cache.compiled) == 1


def test_what_a_fork_compiled_is_not_compiled_again(cache):
    if not (child := os.fork()):
        try:
            render("n={{ n }}", n=1)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert render("n={{ n }}", n=2) == "n=2"
    assert cache.compiled == []


def test_a_value_that_jinja_works_out_while_compiling_is_not_kept(cache, tmp_path):
    assert len({render("{{ 1000000000 | ansible.builtin.random }}") for _ in range(5)}) > 1
    question = "{{ '" + str(tmp_path / "flag") + "' is ansible.builtin.exists }}"
    assert render(question) is False
    (tmp_path / "flag").touch()
    assert render(question) is True


def test_each_setting_of_the_syntax_gets_its_own_code(cache):
    source = "  {% if true %}\nx{% endif %}"
    assert render(source) == "  x"
    assert render(source, {"trim_blocks": False}) == "  \nx"
    assert render(source, {"lstrip_blocks": True}) == "x"


def test_results_equal_those_without_the_cache(request):
    rng = random.Random(7)
    parts = [
        "{{ a }}",
        "{{ b | length }}",
        "{{ [a, 1] }}",
        "{{ none }}",
        "{% if a %}y{% endif %}\n",
        "{{ 'x' | upper }}",
        " ",
    ]
    cases = [("".join(rng.choices(parts, k=rng.randint(1, 2))), rng.choice([0, "", "é", [1]])) for _ in range(200)]
    expected = [render(source, a=a, b="{{ a }}-") for source, a in cases]
    cache = request.getfixturevalue("cache")
    assert [render(source, a=a, b="{{ a }}-") for source, a in cases] == expected
    assert len(cache.compiled) < len(cases)
