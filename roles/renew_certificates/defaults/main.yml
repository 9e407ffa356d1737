---
renew_certificates_force: false
renew_certificates_within_days: 60
renew_certificates_ca_warn_days: 730
renew_certificates_timeout: 300
