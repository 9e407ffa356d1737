---
namespace: sprayguard
name: core
version: 0.3.0
description: Hardened, verified Kubespray clusters, with backups, key rotation and planned changes
readme: README.md
authors:
  - The Sprayguard maintainers
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - security
  - linux
  - kubernetes
  - kubespray
build_ignore:
  - ".*"
  - "*.tar.gz"
  - devsec
  - kubespray
  - playbooks/collections
  - inventory  # where users keep their own keys
  - lab
  - molecule
  - scripts
  - tests
  - vms
  - Makefile
  - Vagrantfile
  - pyproject.toml
  - requirements.lock
