import subprocess
import sys

from tests.support.paths import ROOT

# As in 2.19, which has neither of these modules
SCRIPT = """
import sys, ansible.release
ansible.release.__version__ = "2.19.0"
sys.modules.update(dict.fromkeys(["ansible.template.vars", "ansible.vars.fact_cache"]))
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import shortcuts
shortcuts.install()
"""


def test_the_shortcuts_step_aside_before_they_import_what_another_release_lacks():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=ROOT / "playbooks/collections", capture_output=True, text=True
    )
    assert (done.returncode, "goes without them" in done.stdout) == (0, True), done.stderr
