"""The way back from a change to the operating system that locks Ansible out."""
