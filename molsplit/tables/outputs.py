"""Writing files all or nothing, and never over the input."""

import os
import secrets
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.files import STANDARD_STREAM

Writer = Callable[[BinaryIO], Any]


def check_destinations(paths: Iterable[Any], inputs: Iterable[Any], force: bool) -> None:
    """Refuse now what would fail, or destroy something, after the work is done."""
    sources = [p for p in inputs if isinstance(p, str | Path) and os.path.exists(p)]
    seen = set()
    for path in (Path(p).expanduser() for p in paths if p and str(p) != STANDARD_STREAM):
        if path.resolve() in seen:
            raise MolsplitError(f"Two outputs are both named {path}. Give them different names.")
        seen.add(path.resolve())
        if path.is_dir():
            raise MolsplitError(f"{path} is a folder. Give a file name.")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise MolsplitError(f"{path} is an input, which is never overwritten. Name another.")
        if path.exists() and not force:
            raise MolsplitError(f"{path} exists. Name another file, or overwrite it with --force.")


def write_files(writers: dict[Any, Writer]) -> None:
    """Write each under a temporary name, and rename them once all are complete."""
    staged: dict[Path, Path] = {}
    name = None
    try:
        for name, write in writers.items():
            if str(name) == STANDARD_STREAM:
                write(sys.stdout.buffer)
                sys.stdout.buffer.flush()
                continue
            path = Path(name).expanduser().resolve()
            if path.exists() and not path.is_file():  # a rename would replace the pipe or device
                with path.open("wb") as stream:
                    write(stream)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{secrets.token_hex(6)}.molsplit.tmp")
            with staged[path].open("xb") as stream:
                if path.exists():
                    staged[path].chmod(path.stat().st_mode)
                write(stream)
        for name, temporary in staged.items():
            temporary.replace(name)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MolsplitError(f"Cannot write {name}: {error.strerror or error}.") from None
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()
