"""DER, as far as nodes must read and write it. They have only the standard library."""

from __future__ import annotations


def elements(data: bytes, most: int | None = None) -> list[tuple[int, bytes]]:
    """The tag and content of each element in a row. Raises ValueError if one is cut short, or for more than `most`."""
    parts: list[tuple[int, bytes]] = []
    at = 0
    while at < len(data):
        tag, length = data[at : at + 2]
        at += 2
        if length & 0x80:
            width = length & 0x7F
            length, at = int.from_bytes(data[at : at + width], "big"), at + width
        if at + length > len(data):
            raise ValueError("it is cut short")
        if len(parts) == most:
            raise ValueError("it has too many parts")
        parts.append((tag, data[at : at + length]))
        at += length
    return parts


def join(*parts: tuple[int, bytes]) -> bytes:
    """The reverse of `elements`."""
    data = b""
    for tag, content in parts:
        length = len(content).to_bytes((len(content).bit_length() + 7) // 8 or 1, "big")
        data += bytes([tag] if len(content) < 0x80 else [tag, 0x80 | len(length)]) + length + content
    return data
