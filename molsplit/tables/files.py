"""Reading and writing a table in the format that its file name gives."""

import gzip
import sys
import zlib
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.table import IsStructure, Table

STANDARD_STREAM = "-"
KINDS = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv",
    ".smi": "smi", ".smiles": "smi", ".cxsmiles": "smi", ".ism": "smi", ".txt": "smi",
    ".sdf": "sdf", ".sd": "sdf", ".xlsx": "xlsx", ".parquet": "parquet", ".pq": "parquet",
}  # fmt: skip
GZIP_LEVEL = 4  # twice as fast as the usual 6, for 5% more bytes
_MODULES = {"sdf": "sdf", "xlsx": "workbook", "parquet": "parquet"}


def _format(kind: str) -> ModuleType:
    return import_module(f"molsplit.tables.{_MODULES.get(kind, 'delimited')}")


def split_name(path: str | Path) -> tuple[str, str]:
    """('ki', '.csv.gz') for ki.csv.gz."""
    name = Path(path).name
    stem = Path(name[:-3] if name.lower().endswith(".gz") else name).stem
    return stem, name[len(stem) :]


def kind_of(path: str | Path) -> str | None:
    return KINDS.get(split_name(path)[1].lower().removesuffix(".gz"))


def output_kind(path: str | Path, input_kind: str | None) -> str:
    kind = input_kind or "csv" if str(path) == STANDARD_STREAM else kind_of(path)
    if kind is None:
        raise MolsplitError(f"The name {path} gives no format. End it in one of {' '.join(KINDS)}.")
    return kind


def _kind_by_content(data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        return "xlsx"
    if data.startswith(b"PAR1"):
        return "parquet"
    return "sdf" if b"\nM  END" in data[:1_000_000] else "csv"


def read_table(path: str | Path, is_structure: IsStructure) -> tuple[Table, str]:
    """The table and its kind of file. `is_structure` helps to find the separator and header."""
    from_stdin = str(path) == STANDARD_STREAM
    try:
        if str(path).lower().endswith(".xls"):
            raise MolsplitError("The old .xls format is not read. Save it as .xlsx or .csv.")
        data = sys.stdin.buffer.read() if from_stdin else Path(path).expanduser().read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        kind = kind_of(path) or _kind_by_content(data)
        return _format(kind).read(data, kind, is_structure), kind
    except (OSError, EOFError, zlib.error, MolsplitError) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise MolsplitError(f"Cannot read {'stdin' if from_stdin else path}: {reason}.") from None


def write_table(table: Table, out: BinaryIO, path: str | Path, kind: str) -> None:
    zipped = str(path).lower().endswith(".gz")
    with (
        gzip.GzipFile("", "wb", GZIP_LEVEL, out, mtime=0) if zipped else nullcontext(out) as stream
    ):
        _format(kind).write(table, stream, kind)
