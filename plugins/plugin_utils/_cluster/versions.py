"""Versions of Kubernetes and etcd, in a form that can be compared."""

from __future__ import annotations

import re


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
