"""SD files. Records are kept as text, so molblocks and properties go out as they came in."""

import io
import re
from dataclasses import dataclass
from typing import BinaryIO

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.table import IsStructure, Table, unique_names
from molsplit.tables.text import decode

_RECORD_END = re.compile(r"\n\$\$\$\$[ \t]*(?:\n|\Z)")
_PROPERTY = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:(?!>[^<\n]*<.*>).*\S.*\n)*)\n?", re.M)
_BREAKS_A_RECORD = re.compile(r"^\s*\n|^(?=\$\$\$\$|>[^<\n]*<.*>)", re.M)
_END = "\nM  END"


@dataclass
class Records:
    data_blocks: list[str]
    newline: str


def read(data: bytes, kind: str, is_structure: IsStructure) -> Table:
    text = decode(data).text
    newline = "\r\n" if "\r\n" in text[:1000] else "\n"
    records = _RECORD_END.split(io.StringIO(text, newline=None).read() if "\r" in text else text)
    if not records[-1].strip():
        records.pop()
    molblocks, data_blocks = [], []
    properties: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        if record.count(_END) > 1:
            raise MolsplitError(f"Record {row + 1} holds two molblocks. Put $$$$ between them.")
        molblock, end, rest = record.partition(_END)
        molblocks.append(molblock + end + "\n")
        data_blocks.append(rest.partition("\n")[2] + "\n" if rest.strip() else "")
        seen = set()
        for name, value in _PROPERTY.findall(data_blocks[-1]):
            while name in seen:
                name += "_again"
            seen.add(name)
            if name not in properties:
                properties[name] = [""] * len(records)
            properties[name][row] = value[:-1]
    titles = [molblock.partition("\n")[0] for molblock in molblocks]
    return Table(
        ["molblock", "molblock_title", *properties],
        [molblocks, titles, *properties.values()],
        source=Records(data_blocks, newline),
        structure_column=0,
    )


def write(table: Table, out: BinaryIO, kind: str) -> None:
    """The structure column must hold molblocks."""
    assert table.structure_column is not None
    if isinstance(table.source, Records):
        records, written = table.source, table.changed
    else:
        records = Records([""] * len(table.columns[0]), "\n")
        written = [i for i in range(len(table.names)) if i != table.structure_column]
    names = unique_names([" ".join(name.splitlines()) for name in table.names])
    fields = {names[i]: table.texts(i) for i in written}
    rows = range(len(table)) if table.rows is None else table.rows
    for position, molblock in enumerate(table.texts(table.structure_column)):
        kept = records.data_blocks[rows[position]]
        if any(f"<{name}>" in kept for name in fields):
            kept = _PROPERTY.sub(lambda found: "" if found[1] in fields else found[0], kept)
        kept = kept.rstrip("\n") + "\n\n" if kept.strip() else ""
        added = "".join(_property(name, cells[position]) for name, cells in fields.items())
        out.write(f"{molblock}{kept}{added}$$$$\n".replace("\n", records.newline).encode())


def _property(name: str, value: str) -> str:
    # A blank line would end the value, and these line starts would begin something else.
    value = _BREAKS_A_RECORD.sub(lambda found: "" if found[0] else " ", value).rstrip("\n")
    return f"> <{name}>\n{value}\n\n"
