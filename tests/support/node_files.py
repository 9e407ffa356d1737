"""The files that a deploy writes, in a form in which two clusters of the lab can be compared."""

import re
import subprocess

from tests.support.cluster import LOGS

APPLIED = LOGS / "files-after-apply.json"
FOLDERS = "/etc/kubernetes /etc/containerd /etc/cni /etc/etcd*.env /etc/nginx /etc/systemd/system /etc/sysctl.d"
# Keys, certificates and tokens are new in every cluster.
LISTING = rf"""find {FOLDERS} -type f ! -name '*~' 2>/dev/null | while read -r file; do
  printf '\0%s\n' "$file"; stat -c '%a %U:%G' "$file"
  sed -E '/-----BEGIN/,/-----END/d; s#[A-Za-z0-9+/=]{{40,}}##g' "$file" | tr -d '\0'; done"""


def node_files(nodes, *runner):
    """Each file's mode, owner and text."""
    files = {}
    for node in nodes:
        command = [*runner, "sh", "-c", f"ssh -F ~/.ssh/config {node} sudo sh"]
        listing = subprocess.check_output(command, input=LISTING, errors="replace")
        # kubeadm lists etcd's members by their ids, which are random.
        listing = re.sub(r"(?<=--initial-cluster=).*", lambda found: ",".join(sorted(found[0].split(","))), listing)
        listing = re.sub(r'(?<="subnet":")[\d.]+', "", listing)  # pod ranges are given out in the order of joining
        files |= {f"{path} on {node}": text for path, text in (one.split("\n", 1) for one in listing.split("\0")[1:])}
    return files
