"""A small Vagrant box for libvirt, from Debian's packages. It asks for software emulation, so it needs no KVM."""

from __future__ import annotations

import base64
import json
import shutil
from pathlib import Path

from lab import programs, systems
from lab.cache import cached
from lab.shell import LabError, run

PACKAGES = "linux-image-cloud-amd64,udev,ifupdown,isc-dhcp-client,netbase,ipvsadm"  # kube-proxy uses IPVS here
GIGABYTES = 20
PREPARE = """
set -e
useradd --create-home --shell /bin/bash --password '*' vagrant
install -d -o vagrant -g vagrant -m 700 /home/vagrant/.ssh
echo '{key}' >/home/vagrant/.ssh/authorized_keys
chown vagrant: /home/vagrant/.ssh/authorized_keys
echo 'vagrant ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/vagrant
printf 'auto lo eth0\\niface lo inet loopback\\niface eth0 inet dhcp\\n' >/etc/network/interfaces
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
echo box >/etc/hostname
echo '127.0.0.1 localhost' >/etc/hosts
: >/etc/apt/sources.list
echo '{seccomp}' | base64 --decode >/usr/local/lib/libseccomp.so.2
ldconfig
systemctl mask apparmor.service e2scrub_reap.service apt-daily.timer apt-daily-upgrade.timer
"""
# The disk has no boot loader, so QEMU is given the kernel.
SETTINGS = """\
Vagrant.configure("2") do |config|
  config.vm.provider "libvirt" do |libvirt|
    libvirt.driver = "qemu"
    libvirt.cpu_mode = "custom"
    libvirt.cpu_model = "qemu64"
    libvirt.graphics_type = "none"
    libvirt.kernel = File.expand_path("vmlinuz", __dir__)
    libvirt.initrd = File.expand_path("initrd.img", __dir__)
    # Each read of an emulated timer is costly, and so is each wake-up. Go's programs do thousands of both in a second.
    thrift = "tsc=reliable clocksource=tsc highres=off mitigations=off init_on_alloc=0"
    libvirt.cmd_line = "root=/dev/vda rw net.ifnames=0 console=ttyS0 quiet #{thrift}"
  end
end
"""


def build() -> Path:
    key = next(Path("/usr/share/rubygems-integration").glob("*/gems/vagrant-*/keys/vagrant.pub"), None)
    if not key or not shutil.which("qemu-img"):
        raise LabError("the box needs Debian's packages vagrant and qemu-utils. Install them.")
    include = f"--include={systems.NODE_PACKAGES},{systems.KUBESPRAY_PACKAGES['bookworm']},{PACKAGES}"
    seccomp = programs.seccomp().read_bytes()
    script = PREPARE.format(key=key.read_text().strip(), seccomp=base64.b64encode(seccomp).decode())
    root = systems.debian("box-root", "bookworm", "--variant=minbase", include, script=script)

    def make(folder: Path) -> None:
        run("mkfs.ext4", "-q", "-d", root, folder / "raw", f"{GIGABYTES}G")
        run("qemu-img", "convert", "-O", "qcow2", folder / "raw", folder / "box.img")
        (folder / "raw").unlink()
        for name in ("vmlinuz", "initrd.img"):
            shutil.copy(next(root.glob(f"boot/{name}-*")), folder / name)
        (folder / "Vagrantfile").write_text(SETTINGS)
        metadata = {"provider": "libvirt", "format": "qcow2", "virtual_size": GIGABYTES}
        (folder / "metadata.json").write_text(json.dumps(metadata))
        run("tar", "--remove-files", "-cf", "debian.box", *(path.name for path in list(folder.iterdir())), cwd=folder)

    return cached("box", (root, SETTINGS), make) / "debian.box"
