---
kube_client_tasks: []
kube_client_kubeconfig: ""
kube_client_context: ""
kube_client_ca_cert: ""
kube_client_timeout: 30
