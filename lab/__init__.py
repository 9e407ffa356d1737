"""The container lab: real Kubernetes nodes on one Linux machine, in a network with no uplink."""
