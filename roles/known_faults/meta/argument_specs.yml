---
argument_specs:
  main:
    short_description: Mend or name the settings with which Kubespray is known to go wrong
    options:
      known_faults_accept:
        description: The ids of known faults that are neither mended, nor refused, nor warned of.
        type: list
        elements: str
        default: []
