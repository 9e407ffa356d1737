"""Settings of every component, and how to tell that the processes have them."""

from tests.support.paths import ROOT

CHANGED = "-e", f"@{ROOT}/molecule/shared/vars/changed.yml"
# By component: what the plan calls a setting, and what its running process then shows
EXPECTED = {
    "kube-apiserver": {
        "--request-timeout": "request-timeout=2m0s",
        "--default-not-ready-toleration-seconds": "default-not-ready-toleration-seconds=240",
        "--event-ttl": "event-ttl=2h0m0s",
        "--audit-log-maxage": "audit-log-maxage=45",
        "--etcd-compaction-interval": "etcd-compaction-interval=10m0s",
    },
    "kube-controller-manager": {
        "--node-monitor-period": "node-monitor-period=4s",
        "--leader-elect-lease-duration": "leader-elect-lease-duration=20s",
        "--concurrent-deployment-syncs": "concurrent-deployment-syncs=7",
    },
    "kube-scheduler": {
        "--kube-api-qps": "kube-api-qps=60",
        "leaderelection.leaseduration": "leaseduration: 21s",
        "example.com/team": "platform",
    },
    "kubelet": {
        "maxpods": '"maxpods":120',
        "containerlogmaxfiles": '"containerlogmaxfiles":7',
        "nodestatusupdatefrequency": '"nodestatusupdatefrequency":"12s"',
        "--registry-qps": "registry-qps=9",
    },
    "kube-proxy": {"iptables.syncperiod": '"syncperiod":"45s"', "clientconnection.burst": '"burst":12'},
    "etcd": {
        "snapshot-count": "snapshot-count=90000",
        "max-request-bytes": "max-request-bytes=2097152",
        "auto-compaction-retention": "auto-compaction-retention=6",
    },
    "containerd": {
        "max-container-log-line-size": '"maxcontainerloglinesize": 32768',
        "limitnofile": "16000",
        "process.rlimits.0.soft": "15000",
    },
}


def plain(text):
    return text.lower().replace("_", "-")


def running(cluster, component):
    """What the processes on the last control plane, or the last member of etcd, say of themselves."""
    name = (cluster.etcd if component == "etcd" else cluster.control_planes)[-1]
    process = f"/proc/$(pgrep -of '^([^ ]*/)?{component}( |$)')"
    asks = {
        "kube-scheduler": f"cat {process}/root/etc/kubernetes/kubescheduler-config.yaml; /usr/local/bin/crictl pods -v",
        "kube-proxy": "curl -s --noproxy '*' http://127.0.0.1:10249/configz",
        "containerd": f"/usr/local/bin/crictl info; cat {process}/limits /proc/$(pgrep -n kube-proxy)/limits",
    }
    script = f"cat {process}/cmdline {process}/environ | tr '\\0' ' '; {asks.get(component, 'true')}"
    found = cluster.host(name).check_output("sh -c %s", script)
    return plain(found + cluster.kubectl("get", f"--raw=/api/v1/nodes/{cluster.control_planes[-1]}/proxy/configz"))


def not_running(cluster):
    shown = {component: running(cluster, component) for component in EXPECTED}
    return [(name, words) for name, some in EXPECTED.items() for words in some.values() if words not in shown[name]]
