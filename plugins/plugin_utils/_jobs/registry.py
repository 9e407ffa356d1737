"""Every playbook, and what it must have around its own work. plays/begin.yml, the rollout and the lock act on this."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum


class Lock(StrEnum):
    NONE = "none"  # it changes nothing on a node
    LOOK = "look"  # the same, but it refuses whenever a deploy would
    SHARED = "shared"  # these may run side by side, as Kubespray's own playbooks always could
    ALONE = "alone"


class Profile(StrEnum):
    """What a job does with the hardening profile."""

    NONE = ""
    READ = "read"
    APPLY = "apply"  # so it refuses settings that would break the cluster
    COMPARE = "compare"  # the same, with Kubespray's known faults mended as in a deploy
    DEPLOY = "deploy"  # the same, and it refuses a live cluster that needs harden.yml first


class Settles(StrEnum):
    """What a job notes on the nodes at its end, for plan.yml to compare with."""

    NOTHING = ""
    FILES = "files"
    WORKERS = "workers"  # the same, and the variables of each worker
    ALL = "all"  # the files and variables of every host


class Proof(StrEnum):
    """The file in plays/ with which a job ends."""

    OWN = ""  # its last step is its proof
    SWEPT = "sweep"
    DEPLOYED = "end_deploy"
    CHANGED = "end_change"
    EMPTIED = "end_reset"


@dataclass(frozen=True)
class Record:
    """A file on the nodes that says that a job is unfinished."""

    name: str
    title: str
    arguments: str = ""  # which the run that finishes it needs


@dataclass(frozen=True)
class Job:
    name: str
    lock: Lock
    proof: Proof = Proof.OWN
    profile: Profile = Profile.NONE
    pins_keys: bool = False
    needs: str = ""  # the hosts of the Cluster that --limit may not leave out
    why: str = ""  # it needs them
    snapshot: str = ""  # the label of the backup that is taken before its first change
    has_plan: bool = False  # then the rollout takes that backup, and --check ends with the plan
    reorders: bool = False  # Kubespray gets the hosts that are in the cluster already first
    settles: Settles = Settles.NOTHING
    record: Record | None = None
    tolerates: tuple[str, ...] = ()  # the unfinished jobs beside which it may run, besides itself
    tolerates_all: bool = False

    @property
    def is_sharing(self) -> bool:
        return self.lock is not Lock.ALONE

    @property
    def applies_settings(self) -> bool:
        """Then a setting that would do harm stops it."""
        return self.profile in (Profile.APPLY, Profile.COMPARE, Profile.DEPLOY)

    @property
    def leaves_credentials(self) -> bool:
        """If it fails."""
        return self.proof in (Proof.SWEPT, Proof.DEPLOYED, Proof.EMPTIED)

    def may_run_beside(self, unfinished: Job) -> bool:
        return self.tolerates_all or unfinished.name in (self.name, *self.tolerates)


def _deploy(name: str, lock: Lock = Lock.SHARED, snapshot: str = "", settles: Settles = Settles.NOTHING) -> Job:
    return Job(name, lock, Proof.DEPLOYED, Profile.DEPLOY, pins_keys=True, snapshot=snapshot, settles=settles)


def _replacing(name: str, lock: Lock) -> Job:
    job = _deploy(name, lock, snapshot="replacement")
    return replace(job, needs="core", why="needs every control plane and etcd member", has_plan=True, reorders=True)


def _on_core(name: str, snapshot: str = "", record: Record | None = None, tolerates: tuple[str, ...] = ()) -> Job:
    """A planned change to the hosts that hold the cluster's state."""
    return Job(
        name,
        Lock.ALONE,
        Proof.CHANGED,
        Profile.READ,
        needs="core",
        why="needs every control plane and etcd member",
        snapshot=snapshot,
        has_plan=True,
        record=record,
        tolerates=tolerates,
    )


def _on_trust(name: str, what: str) -> Job:
    job = _on_core(name, snapshot=name.replace("_", "-"), record=Record(name, f"A rotation of {what}"))
    return replace(job, needs="hosts", why="must have every node trust the new before any uses it")


_WHOLE = "compares the whole cluster with the inventory"
_ROTATE = "rotate_encryption_key"
_TRUST = _on_trust("rotate_ca", "the CAs"), _on_trust("rotate_service_account_key", "the token key")
_TRUSTING = tuple(job.name for job in _TRUST)
JOBS = {
    job.name: job
    for job in (
        Job("audit", Lock.NONE),
        Job("compliance", Lock.NONE),
        Job("list_backups", Lock.NONE),
        Job("restore_drill", Lock.NONE),
        Job("verify", Lock.NONE, profile=Profile.READ),
        Job("preflight", Lock.LOOK, profile=Profile.DEPLOY, pins_keys=True),
        Job("plan", Lock.LOOK, profile=Profile.COMPARE, pins_keys=True, needs="hosts", why=_WHOLE),
        Job(
            "apply",
            Lock.ALONE,
            Proof.CHANGED,
            Profile.COMPARE,
            pins_keys=True,
            needs="hosts",
            why=_WHOLE,
            snapshot="apply",
            has_plan=True,
            settles=Settles.FILES,
        ),
        Job("reboot", Lock.ALONE, Proof.CHANGED, Profile.READ, has_plan=True),
        _deploy("cluster", settles=Settles.ALL),
        _deploy("scale", settles=Settles.WORKERS),
        _replacing("recover_control_plane", Lock.SHARED),
        _replacing("replace_control_plane", Lock.ALONE),
        _deploy("upgrade_cluster", Lock.ALONE, snapshot="upgrade", settles=Settles.ALL),
        # A control plane that is lost for good would otherwise hold those up for ever.
        Job("remove_node", Lock.SHARED, Proof.DEPLOYED, Profile.READ, tolerates=_TRUSTING),
        Job("reset", Lock.SHARED, Proof.EMPTIED),
        # Beside a deploy, it would revoke the token with which a node is joining.
        Job("cleanup", Lock.ALONE, Proof.SWEPT, tolerates_all=True),
        # Ending someone's access must not wait for a deploy, or for an unfinished job.
        Job("access", Lock.SHARED, has_plan=True, tolerates_all=True),
        Job("backup", Lock.ALONE, tolerates=(_ROTATE,)),
        Job(
            "harden",
            Lock.ALONE,
            Proof.DEPLOYED,
            Profile.APPLY,
            pins_keys=True,
            needs="hosts",
            why="must give every API server the key before any uses it, and every kubelet a certificate before they "
            "check those; their settings name every etcd member",
            snapshot="harden",
            has_plan=True,
            settles=Settles.FILES,
        ),
        _on_core(
            "restore", record=Record("restore", "A restore", " -e restore_from=FILE"), tolerates=(_ROTATE, *_TRUSTING)
        ),
        _on_core(_ROTATE, snapshot="rotation", record=Record("rotation", "A rotation of the encryption key")),
        _on_core("renew_certificates", tolerates=("restore", _ROTATE, _TRUSTING[1])),
        *_TRUST,
    )
}
RECORDS = {job.record.name: (job, job.record) for job in JOBS.values() if job.record}


def job_named(name: str) -> Job:
    """A playbook of the operator's own runs alone, and only reads the profile."""
    return JOBS.get(name) or Job(name, Lock.ALONE, profile=Profile.READ)
