---
hardening_os: false  # noqa: var-naming[no-role-prefix]
hardening_os_timeout: 900
