"""One DNS question to one server. The standard library can only ask the host's own resolvers."""

from __future__ import annotations

import ipaddress
import os
import socket
import struct
from typing import Any

_A, _AAAA = 1, 28
_TRIES = 3
_CODES = {2: "SERVFAIL", 3: "NXDOMAIN", 5: "REFUSED"}


def lookup(server: str, name: str, expected: str, timeout: float, port: int = 53) -> dict[str, Any]:
    """{"value": the addresses of `name` in the family of `expected`} or {"error": ...}."""
    kind = _AAAA if ":" in expected else _A
    labels = b"".join(bytes([len(label)]) + label for label in name.rstrip(".").encode().split(b"."))
    question = os.urandom(2) + struct.pack("!5H", 0x0100, 1, 0, 0, 0) + labels + struct.pack("!BHH", 0, kind, 1)
    problem = ""
    for __ in range(_TRIES):
        try:
            with socket.socket(socket.AF_INET6 if ":" in server else socket.AF_INET, socket.SOCK_DGRAM) as channel:
                channel.settimeout(timeout / _TRIES)
                channel.connect((server, port))
                channel.send(question)
                return parse_reply(question, channel.recv(4096))
        except OSError as error:
            problem = error.strerror or "no answer"
    return {"error": problem}


def parse_reply(question: bytes, reply: bytes) -> dict[str, Any]:
    try:
        bits, __, count = struct.unpack_from("!3H", reply, 2)
        if reply[:2] != question[:2] or not bits & 0x8000:
            raise ValueError
        if bits & 15:
            return {"error": _CODES.get(bits & 15, f"response code {bits & 15}")}
        addresses, position = [], len(question)
        for __ in range(count):
            while 0 < reply[position] < 0xC0:
                position += reply[position] + 1
            position += 2 if reply[position] else 1  # a pointer, or the name's end
            kind, __, __, size = struct.unpack_from("!HHIH", reply, position)
            position += 10 + size
            if kind in (_A, _AAAA):
                addresses.append(str(ipaddress.ip_address(reply[position - size : position])))
        return {"value": addresses}
    except (ValueError, IndexError, struct.error):
        return {"error": "the reply is not a DNS answer"}
