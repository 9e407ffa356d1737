---
# The Vagrantfile defines these machines. create.yml boots them from it, where the driver's own play would write another.
dependency:
  name: galaxy
  enabled: false
driver:
  name: vagrant
platforms:
  - name: cp1
  - name: cp2
  - name: cp3
  - name: w1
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
        as_controller: ["${MOLECULE_PROJECT_DIRECTORY}/vms/run"]
        hosts_folder: .vagrant/inventory
  env:
    PATH: ${MOLECULE_PROJECT_DIRECTORY}/molecule/shared/bin:${PATH}
    AS_CONTROLLER: vms/run
verifier:
  name: testinfra
  directory: ../shared/tests
  additional_files_or_dirs: [../day_two/test_clean_pass.py]
  options:
    verbose: true
    durations: "20"
scenario:
  create_sequence: [create]
  converge_sequence: [create, converge]
  destroy_sequence: [destroy]
  test_sequence: [destroy, create, converge, verify, destroy]
