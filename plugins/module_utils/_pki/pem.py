"""Finding and replacing certificates and keys in any text: a PEM file, a kubeconfig, or YAML with an indented block."""

from __future__ import annotations

import base64
import binascii
import contextlib
import re
from dataclasses import dataclass, field
from typing import Callable, Iterable, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._pki import public_key

CERTIFICATE, PUBLIC_KEY = "CERTIFICATE", "PUBLIC KEY"
_ONE = r"-----BEGIN [A-Z ]+-----[A-Za-z0-9+/=\s]+-----END [A-Z ]+-----"
_RUN = re.compile(rf"^(\ufeff?([ \t]*))({_ONE}(?:\s*\n\2{_ONE})*)", re.MULTILINE)
_INLINE = re.compile(r"""((?:certificate-authority|client-certificate|client-key)-data["']?:\s*["']?)([\w+/=]+)""")


@dataclass(frozen=True)
class Block:
    """Two are equal whatever their line ends."""

    label: str
    der: bytes = field(repr=False)
    lines: Sequence[str] = field(compare=False, repr=False)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def is_private(self) -> bool:
        return self.label.endswith("PRIVATE KEY")

    @property
    def key(self) -> bytes | None:
        """The same for a private key, its public half, and each certificate for it."""
        readers = {CERTIFICATE: public_key.of_certificate, PUBLIC_KEY: public_key.of_public_key}
        return readers.get(self.label, public_key.of_private_key)(self.der)


def blocks(text: str) -> list[Block]:
    found: list[Block] = []

    def note(run: list[Block]) -> list[Block]:
        found.extend(block for block in run if block.der)
        return run

    rewrite(text, note)
    return found


def joined(parts: Iterable[Block]) -> str:
    return "".join(block.text for block in parts)


def rewrite(text: str, change: Callable[[list[Block]], list[Block]]) -> str:
    """`change` gets each run of blocks that follow one another. What it leaves as it is stays so to the byte."""

    def plain(found: re.Match[str]) -> str:
        run = [_block(one) for one in re.findall(_ONE, found[3])]
        changed = change(list(run))
        between = ("\r\n" if "\r" in found[3] else "\n") + found[2]
        return found[0] if changed == run else found[1] + between.join(joined(changed).splitlines())

    def inline(found: re.Match[str]) -> str:
        with contextlib.suppress(ValueError):
            old = base64.b64decode(found[2]).decode()
            if (new := _RUN.sub(plain, old)) != old:
                return found[1] + base64.b64encode(new.encode()).decode()
        return found[0]

    return _INLINE.sub(inline, _RUN.sub(plain, text))


def swap(text: str, successors: Mapping[str, str]) -> str:
    """For each old certificate, `successors` has the new one, and after it the new private key if that changes too."""
    return swapper(successors)(text)


def swapper(successors: Mapping[str, str]) -> Callable[[str], str]:
    """`swap`, for many texts."""
    public, private = {}, {}
    for before, after in successors.items():
        old, (new, *keys) = blocks(before)[0], blocks(after)
        public[old] = new
        if keys and old.key:
            private[old.key] = keys[0]

    def successor(block: Block) -> Block:
        return private.get(block.key or b"", block) if block.is_private else public.get(block, block)

    return lambda text: rewrite(text, lambda run: list(map(successor, run)))


def _block(text: str) -> Block:
    __, head, body, tail, __ = text.split("-----")
    lines = [f"-----{head}-----", *body.split(), f"-----{tail}-----"]
    try:
        return Block(head.partition(" ")[2], base64.b64decode(body), lines)
    except binascii.Error:
        return Block(text, b"", lines)
