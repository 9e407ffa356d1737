---
# Kubespray needs root on the nodes. Set here, and not for `all`, this never applies to the controller.
# Repeat it in group_vars/etcd.yml if etcd has machines of its own.
ansible_become: true
# ansible_user: deploy
