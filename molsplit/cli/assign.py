"""molsplit assign"""

from functools import partial
from typing import Annotated, Any

import typer

import molsplit
from molsplit.cli import options as o
from molsplit.cli.printing import show


@o.with_shared("Input")
def assign(
    saved: Annotated[str, typer.Argument(metavar="SPLIT", help="A file from `split --save`.")],
    file: o.File,
    output: o.Output = None,
    column: o.Column = None,
    replace: o.Replace = False,
    output_dir: o.OutputDir = None,
    force: o.Force = False,
    as_json: o.Json = False,
    **shared: Any,
) -> None:
    """Place new molecules in a saved split. By default, writes NAME.assigned.EXT here."""
    from molsplit.workflows.file_jobs import annotate_file

    split, smiles_column = molsplit.load_split(saved), shared.pop("smiles_column", None)
    done = annotate_file(
        partial(split.assign, column=column, replace=replace, **shared), file, tag="assigned",
        stem=column or split.column, replace=replace, smiles_column=smiles_column, output=output,
        output_dir=output_dir, indices=None, force=force, also_read=saved,
    )  # fmt: skip
    show(*done, as_json)
