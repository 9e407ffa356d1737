from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KUBESPRAY = ROOT / "kubespray"
TOOLS = ROOT / ".tools" / "bin"  # etcd, etcdctl, kube-apiserver, kubeadm and kubectl; `make test` installs them
