"""How a step on a node fails."""

from __future__ import annotations


class NodeError(Exception):
    """Its text names the cause, and holds no secret."""
