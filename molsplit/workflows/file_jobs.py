"""The verbs from file to file. Every destination is checked before the work, and written after."""

from collections.abc import Callable
from typing import Any

from molsplit.inputs.source import Source, load_source
from molsplit.tables.files import STANDARD_STREAM, output_kind, split_name
from molsplit.tables.outputs import check_destinations, write_files
from molsplit.workflows.annotated import Annotated, check_column_free, default_extension
from molsplit.workflows.result import Result

Written = tuple[Any, list[str]]  # the result, and the paths that now hold it


def annotate_file(
    verb: Callable[[Source], Annotated], path: str, *, tag: str, stem: str, replace: bool,
    smiles_column: str | None, output: str | None, output_dir: str | None, indices: str | None,
    force: bool, save: str | None = None, also_read: str | None = None,
) -> Written:  # fmt: skip
    """Read a table, add the verb's columns, and write it as NAME.tag.EXT unless told otherwise."""
    source, inputs = load_source(path, smiles_column), [path, also_read]
    if output is None and output_dir is None:
        default = f"{split_name(path)[0]}.{tag}{default_extension(source)}"
        output = STANDARD_STREAM if path == STANDARD_STREAM else default
    if output is not None:
        output_kind(output, source.kind)
    check_destinations([output, indices, save], inputs, force)
    check_column_free(source.table, stem, replace)
    result: Any = verb(source)
    writers = result.writers(output, output_dir, indices)
    writers += [(save, result.save_writer())] if save else []
    check_destinations([name for name, _ in writers], inputs, force)
    write_files(dict(writers))
    return result, [str(name) for name, _ in writers]


def report_on_files(
    verb: Callable[[], Result], inputs: list[Any], *, report: str | None, force: bool,
    output: str | None = None,
) -> Written:  # fmt: skip
    if output is not None:
        output_kind(output, None)
    check_destinations([output, report], inputs, force)
    result: Any = verb()
    writers = {output: result.table_writer(output)} if output else {}
    writers |= {report: result.report_writer()} if report else {}
    write_files(writers)
    return result, list(writers)
