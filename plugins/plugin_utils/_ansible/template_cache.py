"""Compiles each Jinja template once per run, where ansible-core 2.18 compiles it anew at every use.

Only code is kept, never a rendered value. Each task runs in a new fork, so workers hand what they compile to the
main process through a file that exists in memory alone: a template's source can hold a secret.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import marshal
import os
import struct
import zlib
from collections.abc import Callable
from types import CodeType
from typing import Any

from jinja2 import nodes

SYNTAX = (
    "block_start_string",
    "block_end_string",
    "variable_start_string",
    "variable_end_string",
    "comment_start_string",
    "comment_end_string",
    "line_statement_prefix",
    "line_comment_prefix",
    "trim_blocks",
    "lstrip_blocks",
    "newline_sequence",
    "keep_trailing_newline",
    "optimized",
    "autoescape",
)
HEADER = struct.Struct("II")  # a record's length and checksum
Key = tuple[Any, ...]


class TemplateCache:
    def __init__(self) -> None:
        self._code: dict[Key, CodeType] = {}
        self._folds = 0
        self._read = 0
        self._shared = os.memfd_create("sprayguard-templates")
        fcntl.fcntl(self._shared, fcntl.F_SETFL, os.O_APPEND)

    def install(self, environment_class: Any) -> None:
        compile_anew = environment_class.compile

        @functools.wraps(compile_anew)
        def compile_once(environment: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
            if args or kwargs or not isinstance(source, str) or environment.extensions:
                return compile_anew(environment, source, *args, **kwargs)
            return self._get(_key(environment, source), lambda: compile_anew(environment, source))

        environment_class.compile = compile_once
        for node in (nodes.Filter, nodes.Test):
            node.as_const = self._counting(node.as_const)  # type: ignore[method-assign]

    def collect(self) -> None:
        """Take up what other processes have compiled, so that the next forks have it."""
        data = os.pread(self._shared, os.fstat(self._shared).st_size - self._read, self._read)
        start = 0
        while start + HEADER.size <= len(data):
            length, checksum = HEADER.unpack_from(data, start)
            record = data[start + HEADER.size : start + HEADER.size + length]
            if zlib.crc32(record) != checksum:  # still being written, or by a worker that was killed
                break
            self._code.setdefault(*marshal.loads(record))
            start += HEADER.size + length
        self._read += start

    def _get(self, key: Key, compile_anew: Callable[[], CodeType]) -> CodeType:
        if key not in self._code:
            self.collect()
        if key in self._code:
            return self._code[key]
        folds = self._folds
        code = compile_anew()
        if folds == self._folds:
            self._code[key] = code
            with contextlib.suppress(OSError, ValueError):
                record = marshal.dumps((key, code))
                os.write(self._shared, HEADER.pack(len(record), zlib.crc32(record)) + record)
        return code

    def _counting(self, fold: Callable[..., Any]) -> Callable[..., Any]:
        """Jinja evaluates `60 | random` and `'/etc/x' is exists` while it compiles. Such code holds a value."""

        def as_const(*args: Any, **kwargs: Any) -> Any:
            value = fold(*args, **kwargs)
            self._folds += 1
            return value

        return as_const


def _key(environment: Any, source: str) -> Key:
    kind = type(environment).__name__, getattr(environment.finalize, "__name__", "")
    # Joining gives a plain str, whatever Ansible's own string classes say of themselves.
    return "".join((source, "")), *kind, *(getattr(environment, name) for name in SYNTAX)
