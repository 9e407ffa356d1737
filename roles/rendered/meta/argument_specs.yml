---
argument_specs:
  facts:
    short_description: The files that Kubespray would write on a node, and the facts they need. Only for our other roles
    options: {}
