"""The one way to run a program and to write a file, and a node's units and static pods."""
