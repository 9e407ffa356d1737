"""What a deploy did, in a form that two deploys can be compared in."""

import collections
import re
import subprocess

from tests.support.paths import ROOT

FIRST, AFTER = "PLAY [Bootstrap hosts for Ansible]", "PLAY [Harden the nodes"  # where Kubespray begins, and we go on
FOLDERS = "/etc/kubernetes /etc/containerd /etc/cni /etc/etcd.env /etc/nginx /etc/systemd/system /etc/sysctl.d"
# Keys, certificates and tokens are new in every cluster.
LISTING = rf"""find {FOLDERS} -type f ! -name '*~' 2>/dev/null | while read -r file; do
  echo "$(sed -E '/-----BEGIN/,/-----END/d; s#[A-Za-z0-9+/=]{{40,}}##g' "$file" | md5sum | cut -c 1-8) $file"; done"""


def task_outcomes(output):
    """For each of Kubespray's tasks and each host, how often it was ok or changed."""
    counts, task = collections.defaultdict(collections.Counter), ""
    for line in output.partition(FIRST)[2].splitlines():
        if line.startswith(AFTER):
            break
        if found := re.match(r"(?:TASK|RUNNING HANDLER) \[(.*)\] ?\**$", line):
            task = found[1]
        elif found := re.match(r"(ok|changed|fatal|failed): \[(\w+)", line):
            counts[f"{task} on {found[2]}"][found[1]] += 1
    return {key: str(dict(sorted(count.items()))) for key, count in counts.items()}


def node_files(nodes):
    files = {}
    for node in nodes:
        command = [ROOT / "lab/run", "sh", "-c", f"ssh -F ~/.ssh/config {node} sudo sh"]
        listing = subprocess.run(command, input=LISTING, capture_output=True, text=True, check=True).stdout
        files |= {f"{line[9:]} on {node}": line[:8] for line in listing.splitlines()}
    return files


def differences(stock, ours):
    return [
        f"  {key}: {stock.get(key, 'absent')} -> {ours.get(key, 'absent')}"
        for key in sorted(stock.keys() | ours.keys())
        if stock.get(key) != ours.get(key)
    ]
