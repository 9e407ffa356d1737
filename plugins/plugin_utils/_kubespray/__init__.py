"""All that leans on Kubespray's files."""
