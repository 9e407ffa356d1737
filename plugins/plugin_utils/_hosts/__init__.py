"""What would fail a deploy minutes in, and a host can tell beforehand."""
