"""The manual matches the tree."""

import re

import pytest
import yaml

from tests.support import variables_page
from tests.support.paths import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_page_of_variables_is_current():
    assert variables_page.PAGE.read_text() == variables_page.page()


@pytest.mark.parametrize("path", sorted(ROOT.glob("roles/*/defaults/main.yml")), ids=lambda path: path.parts[-3])
def test_a_roles_defaults_are_those_of_its_argument_spec(path):
    options = variables_page.specs()[path.parts[-3]]["options"]
    for name, value in yaml.safe_load(path.read_text()).items():
        assert options[name].get("default", value) == value, name


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


def test_each_error_text_to_look_up_is_one_that_is_printed():
    files = [path for name in ("plugins", "roles", "playbooks/plays") for path in (ROOT / name).rglob("*.[py][ym]*")]
    source = re.sub(
        r'"\s*\n\s*f?"|\n\s*(?=\w)',
        lambda found: "" if '"' in found[0] else " ",
        "\n".join(path.read_text() for path in files if path.suffix in (".py", ".yml")),
    )
    ours = (ROOT / "docs/troubleshooting.md").read_text().partition("## From Ansible")[0]
    texts = re.findall(r"^\| `([^`]+)` \|", ours, re.MULTILINE)
    assert len(texts) > 15
    assert [text for text in texts if text not in source] == []
