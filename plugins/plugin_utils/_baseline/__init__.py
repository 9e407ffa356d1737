"""The baseline for the operating system and SSH, which the collection devsec.hardening applies."""
