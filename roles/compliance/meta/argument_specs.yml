---
argument_specs:
  main:
    short_description: Check every node against the CIS Kubernetes benchmark, and write reports
    description: Expects Kubespray's variables, as the role kubespray_defaults gives them.
    options:
      compliance_waivers:
        description: Accepted failures. A list of C(id) and C(reason), with C(hosts), C(objects) and C(expires) if wanted.
        type: raw
        default: []
      compliance_attestations:
        description: The path, on the controller, of a file in which people answer the checks that only a person can judge.
        type: str
        default: ""
      compliance_fail_on:
        description: Which checks fail the run. C(scored) means those that CIS scores, and the two additional ones.
        type: str
        choices: [scored, all]
        default: scored
      compliance_kube_bench_url:
        description:
          - A URL, or a path on the controller, of kube-bench's release archive. Empty means the pinned release.
          - C({arch}) and C({version}) are filled in.
        type: str
        default: ""
      compliance_kube_bench_checksum:
        description: The SHA-256 of that archive, or of the binary. Empty means the pinned release's, or none for a binary.
        type: str
        default: ""
      compliance_kube_bench_binary:
        description: A kube-bench on the controller, with C(cfg/) beside it or in C(/etc/kube-bench). Wins over the URL.
        type: str
        default: ""
      compliance_timeout:
        description: Seconds for one run of kube-bench on a node, and for one list from the API.
        type: int
        default: 120
