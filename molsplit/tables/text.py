"""Bytes to text."""

from typing import NamedTuple

import charset_normalizer

from molsplit.runtime.errors import MolsplitError


class Decoded(NamedTuple):
    text: str
    needs_mark: bool  # Excel reads UTF-8 as such only after a byte-order mark


def decode(data: bytes) -> Decoded:
    encodings = ["utf_8", "utf_16", "cp1252"]
    found = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False
    )
    if not found:
        raise MolsplitError("It is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    best = min(found, key=lambda match: encodings.index(match.encoding))
    return Decoded(str(best), best.bom or best.encoding != "utf_8")
