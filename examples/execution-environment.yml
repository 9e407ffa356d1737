---
# For AWX. In a checkout:
#   ansible-galaxy collection build && mv sprayguard-core-*.tar.gz sprayguard-core.tar.gz
#   ansible-builder build --file examples/execution-environment.yml --tag sprayguard
version: 3
images:
  base_image:
    name: fedora:42
dependencies:
  python_interpreter: {package_system: python3, python_path: /usr/bin/python3}
  ansible_core: {package_pip: "ansible-core>=2.18.7,<2.19"}
  ansible_runner: {package_pip: ansible-runner}
  python: ../requirements.txt
  galaxy: ../requirements.yml
  system: [openssh-clients, rsync, git-core]
additional_build_files:
  - {src: ../sprayguard-core.tar.gz, dest: collections}
additional_build_steps:
  prepend_galaxy:
    - RUN dnf install -y git-core && $PYCMD -m pip install distlib
  append_galaxy:
    - COPY _build/collections/sprayguard-core.tar.gz /build/
    - RUN ansible-galaxy collection install /build/sprayguard-core.tar.gz -p /usr/share/ansible/collections
  append_final:
    - ENV ANSIBLE_INVENTORY_IGNORE_REGEX=credentials,artifacts ANSIBLE_PIPELINING=true
