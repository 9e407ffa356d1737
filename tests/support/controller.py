"""Runs the real ansible-playbook from the checkout, with a home and a temp folder of the test's own."""

import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import ansible_mitogen
import yaml

from tests.support.paths import ROOT

LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
MITOGEN = {
    "ANSIBLE_STRATEGY": "mitogen_linear",
    "ANSIBLE_STRATEGY_PLUGINS": str(Path(ansible_mitogen.__file__).parent / "plugins" / "strategy"),
}


@dataclass
class Run:
    code: int
    output: str


class Controller:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.tmp = folder / "tmp"
        self.home.mkdir(parents=True)
        self.tmp.mkdir()

    def write(self, name, content):
        """Write text, or anything else as YAML, below this controller's folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
        return path

    def start(self, playbook, *args, env=None):
        """`playbook` is a path, from the checkout's root, or a list of plays."""
        if isinstance(playbook, list):
            playbook = self.write("plays.yml", playbook)
        environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_REMOTE_TMP": str(self.home / ".ansible" / "tmp"),
            **(env or {}),
        }
        return subprocess.Popen(
            ["ansible-playbook", str(playbook), *map(str, args)],
            cwd=ROOT,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
        )

    def run(self, playbook, *args, env=None):
        with self.start(playbook, *args, env=env) as process:
            try:
                output, _ = process.communicate(timeout=300)
            finally:
                process.kill()
        return Run(process.returncode, output)
