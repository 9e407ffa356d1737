"""What follows a whole run from within Ansible's process."""
