"""What all jobs share: the registry, the lock, the guards and the form of a plan."""
