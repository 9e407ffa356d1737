---
name: Test

on:  # yamllint disable-line rule:truthy
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  containers:
    name: Linters, quick tests and the container lab
    runs-on: ubuntu-22.04  # the last Ubuntu that packages Vagrant
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Load the kernel modules that the lab needs
        run: sudo modprobe --all overlay br_netfilter
      - run: .ci/run

  vms:
    name: The molecule scenario multi-master, on KVM
    runs-on: ubuntu-22.04
    timeout-minutes: 90
    env:
      VAGRANT_DEFAULT_PROVIDER: libvirt
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install Vagrant and libvirt
        run: |
          test -e /dev/kvm || { echo "This runner has no KVM."; exit 1; }
          sudo apt-get update -qq
          sudo apt-get install -yqq --no-install-recommends vagrant vagrant-libvirt libvirt-daemon-system qemu-system-x86 qemu-utils dnsmasq-base
          sudo setfacl -m "user:$USER:rw" /run/libvirt/libvirt-sock
      - run: make e2e-vms
