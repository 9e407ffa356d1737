---
# Kubespray at the submodule's commit, for use outside this checkout. The checkout needs none of this: it links
# the submodule, and the `ansible` package in requirements.lock brings every other collection.
collections:
  - name: https://github.com/kubernetes-sigs/kubespray.git
    type: git
    version: 1c9add48975060f45396b34d8e022c30d7f80dab  # v2.31.0
