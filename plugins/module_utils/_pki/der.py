"""DER, as far as nodes must read it. They have only the standard library."""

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


def identifier(content: bytes) -> str:
    """An object identifier, with dots."""
    numbers = [0]
    for byte in content:
        numbers[-1] = numbers[-1] << 7 | byte & 0x7F
        numbers += [] if byte & 0x80 else [0]
    root = min(numbers[0] // 40, 2)
    return ".".join(map(str, [root, numbers[0] - 40 * root, *numbers[1:-1]]))
