PYTHON ?= python3
# A git URL or path to take Kubespray from where GitHub is out of reach
KUBESPRAY_SOURCE ?=
# The kind of cluster that `make lab` and `make e2e` build: default, enterprise or stacked
export SHAPE ?= default
# The strategy of `make e2e`; sprayguard.core.fast is fast mode
export STRATEGY ?= linear
# How often `make bench` repeats, what it times, and in which ways besides stock Kubespray's
ROUNDS ?= 1
PARTS ?= deploy rerun scale latency
WAYS ?= default fast
# The Kubernetes that the lab upgrades from
VERSION_BEFORE := 1.34.3

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export LC_ALL ?= C.UTF-8

.PHONY: help setup kubespray devsec e2e-os e2e-change e2e-upgrade deployable lab lab-down test test-matrix lint sanity e2e e2e-deploy e2e-vms e2e-lifecycle e2e-harden e2e-strict e2e-counts e2e-pods e2e-faults e2e-release e2e-trust e2e-backups e2e-losses e2e-install bench
.NOTPARALLEL:

setup: .venv/.installed kubespray  ## Make the virtual environment, and fetch Kubespray

help:  ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 16

.venv/.installed: requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --require-hashes --requirement requirements.lock
	@# Ansible never reads bytecode for collections, which are most of what was installed.
	.venv/bin/python -m compileall -qq -j0 -x 'ansible_collections|ansible_test' .venv/lib
	.venv/bin/python -m lab.conda .venv/conda kubernetes-client=1.34.3 age=1.3.1
	ln -sf ../conda/bin/kubectl ../conda/bin/age ../conda/bin/age-keygen .venv/bin/
	@touch $@

kubespray:
	@scripts/fetch-kubespray "$(KUBESPRAY_SOURCE)"

devsec:  ## Fetch devsec.hardening, for hardening_os
	GIT_TERMINAL_PROMPT=0 git submodule update --init --checkout --quiet devsec

# The programs that the quick tests run against
.tools/.installed: Makefile | .venv/.installed
	.venv/bin/python -m lab.conda .tools kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 age=1.3.1 \
	  rclone=1.73.3 seaweedfs=4.18 actionlint=1.7.12
	scripts/fetch-promtool .tools/bin
	@touch $@

deployable:
	@scripts/fetch-kubespray --required "$(KUBESPRAY_SOURCE)"
	@$(MAKE) --no-print-directory .venv/.installed

lab: deployable  ## Build, boot and deploy a cluster in containers; SHAPE chooses its kind
	lab/ctl up $(SHAPE)
	lab/run ansible-playbook playbooks/cluster.yml
	@echo
	@echo "The cluster is up."
	@echo "  Reach it:      lab/run kubectl get nodes"
	@echo "  Take it down:  make lab-down"

lab-down: .venv/.installed  ## Take the lab down
	lab/ctl down

lint: setup  ## Run the linters and the type checker
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	PYTHONPATH=playbooks/collections .venv/bin/lint-imports --no-cache --no-logo
	scripts/lint-ansible

sanity: .venv/.installed  ## Run ansible-test sanity on the built collection
	scripts/sanity

test: lint .tools/.installed  ## Run the linters and the quick tests
	.venv/bin/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile -m "not long"

test-matrix: deployable .tools/.installed  ## Plan every job for each of Kubespray's own test cases
	.venv/bin/pytest --numprocesses=auto --maxprocesses=4 tests/jobs/test_upstream_matrix.py

e2e: deployable  ## Deploy the lab, test the cluster, and run each day-two job once
	.venv/bin/molecule test --scenario-name lab

e2e-deploy: deployable  ## The same without the day-two jobs
	PYTEST_ADDOPTS=--deselect=molecule/shared/day_two .venv/bin/molecule test --scenario-name lab

e2e-vms: deployable  ## Deploy and test three VMs
	.venv/bin/molecule test --scenario-name multi-master

# These start from empty nodes, and leave the lab up if they fail.
e2e-lifecycle: deployable lab-down lab  ## Test a second run, scale, remove_node and reset
	lab/run pytest --exitfirst --verbose --durations=0 molecule/shared/lifecycle
	lab/ctl down

e2e-harden: deployable lab-down  ## Harden a cluster that stock Kubespray built
	lab/ctl up $(SHAPE)
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/adoption
	lab/ctl down

e2e-strict: deployable lab-down lab  ## Test the profile cis_strict
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/strict
	lab/ctl down

e2e-counts: deployable  ## Count the CIS checks that pass on a new cluster: stock, cis and cis_strict
	for case in test_stock 'test_profile[cis]' 'test_profile[cis_strict]'; do \
	  lab/ctl down && lab/ctl up $(SHAPE) && lab/run pytest -rP "molecule/shared/counts/test_counts.py::$$case" || exit; \
	done
	lab/ctl down

e2e-os: deployable devsec lab-down lab  ## Test hardening_os, and measure it with OpenSCAP
	.venv/bin/python -m lab.openscap
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/baseline
	lab/ctl down

e2e-change: deployable lab-down lab  ## Test plan, apply and reboot
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/change/test_change.py
	lab/ctl down
	lab/ctl up $(SHAPE)
	lab/run pytest --verbose molecule/shared/change/test_fresh.py
	lab/ctl down

e2e-upgrade: deployable lab-down  ## Test an upgrade by one minor version
	lab/ctl up $(SHAPE)
	lab/ctl version $(VERSION_BEFORE)
	lab/run ansible-playbook playbooks/cluster.yml
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/upgrade
	lab/ctl down

e2e-pods: deployable lab-down lab  ## Plant the faults that the checks of pods must find
	lab/run pytest --verbose --durations=0 molecule/shared/pods
	lab/ctl down

e2e-faults: deployable lab-down lab  ## Kill the day-two jobs, and cut power
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/day_two/test_faults.py
	lab/ctl down

e2e-release: deployable lab-down lab  ## Test what the last release left on a cluster
	lab/run pytest --exitfirst --verbose --durations=0 molecule/shared/release
	lab/ctl down

e2e-trust: deployable lab-down  ## Replace the CAs and the token key
	lab/ctl up $(SHAPE)
	lab/run ansible-playbook playbooks/cluster.yml -e kube_version=$(VERSION_BEFORE)
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/trust
	lab/ctl down

e2e-backups: deployable .tools/.installed lab-down lab  ## Test scheduled backups against an S3 server
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/backups
	lab/ctl down

e2e-losses: deployable lab-down lab  ## Lose control planes, and bring them back
	lab/run pytest --exitfirst --verbose --durations=0 -rP molecule/shared/losses
	lab/ctl down

e2e-install: deployable lab-down  ## Deploy with the installed collection
	lab/ctl up $(SHAPE)
	lab/run pytest --verbose molecule/shared/install
	lab/ctl down

bench: deployable  ## Time deploys, second runs and added nodes against stock Kubespray's
	PYTHONPATH=playbooks/collections .venv/bin/python -m tests.benchmarks.deploy --shape $(SHAPE) --rounds $(ROUNDS) --parts $(PARTS) --ways $(WAYS)
