---
namespace: sprayguard
name: core
version: 0.1.0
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
  - kubespray
  - playbooks/collections
  - inventory
  - lab
  - molecule
  - tests
