---
galaxy_info:
  description: Where Kubespray puts things on a host. Only variables, for Sprayguard's other roles
  author: The Sprayguard maintainers
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
