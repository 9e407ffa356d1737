---
compliance_waivers: []
compliance_attestations: ""
compliance_fail_on: scored
compliance_kube_bench_url: ""
compliance_kube_bench_checksum: ""
compliance_kube_bench_binary: ""
compliance_timeout: 120
