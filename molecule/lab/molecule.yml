---
# Molecule itself stays outside the lab's network: its plays run lab/ctl and lab/run.
dependency:
  name: galaxy
  enabled: false
driver:
  name: default
  options:
    managed: true
platforms:
  - name: lab
prerun: false
role_name_check: 1
provisioner:
  name: ansible
  playbooks:
    converge: ../shared/converge.yml
  inventory:
    group_vars:
      all:
        checkout: ${MOLECULE_PROJECT_DIRECTORY}
        as_controller: ["${MOLECULE_PROJECT_DIRECTORY}/lab/run"]
        hosts_folder: inventory/
  env:
    PATH: ${MOLECULE_PROJECT_DIRECTORY}/molecule/shared/bin:${PATH}
    AS_CONTROLLER: lab/run
verifier:
  name: testinfra
  directory: ../shared/tests
  additional_files_or_dirs: [../day_two/test_clean_pass.py]
  options:
    verbose: true
    durations: "20"
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
