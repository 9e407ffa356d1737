---
argument_specs:
  main:
    short_description: Give each person on a list a short-lived kubeconfig, and end the access of all others
    options:
      access_users:
        description: The people, each with C(name) and C(cluster_role), and optionally C(namespaces) and C(lifetime).
        type: raw
      access_lifetime:
        description: How long a file is valid, unless the person has a C(lifetime). From C(10m) to C(90d).
        type: str
        default: 24h
      access_reissue:
        description: Names whose files all end now, and who get a new one. Pass it with C(-e).
        type: raw
        default: []
      access_server:
        description: The URL in the files. By default that of the load balancer, or else of a control plane.
        type: str
        default: ""
      access_timeout:
        description: Seconds for each request to the API server, and for the cluster to sign the certificates.
        type: int
        default: 60
