---
# What the lab's inventory adds to inventory/sample. See offline.yml too.
ansible_user: lab
ansible_python_interpreter: auto_silent
kubeconfig_localhost: true

# A node is a container: it cannot load kernel modules, raise its limits or lower OOM scores.
containerd_extra_runtime_args:
  restrict_oom_score_adj: true
containerd_base_runtime_spec_rlimit_nofile: 16384
kube_proxy_mode: iptables
kube_proxy_conntrack_max_per_core: 0

# For hardening_os: a node has no audit log, device files, package mirror or machine-wide sysctls of its own.
os_auditd_enabled: false
os_mnt_dev_enabled: false
os_auth_pam_passwdqc_enable: false
sysctl_custom_config: {}
sysctl_unsupported_entries: [
  fs.protected_hardlinks, fs.protected_symlinks, fs.protected_fifos, fs.protected_regular, fs.suid_dumpable,
  kernel.core_uses_pid, kernel.kptr_restrict, kernel.kexec_load_disabled, kernel.sysrq, kernel.randomize_va_space,
  kernel.yama.ptrace_scope, vm.mmap_min_addr, vm.mmap_rnd_bits, vm.mmap_rnd_compat_bits,
]

# From 1.35 on, the kubelet and kubeadm each refuse a machine with cgroup v1.
kubelet_fail_cgroup_v1: false
kubeadm_ignore_preflight_errors: [SystemVerification]
