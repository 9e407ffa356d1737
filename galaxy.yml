---
namespace: sprayguard
name: core
version: 0.2.0
description: A role overlay and hardening playbooks for Kubespray
readme: README.md
authors:
  - The Sprayguard maintainers
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - security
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
