"""molsplit split"""

from functools import partial
from typing import Annotated, Any

import typer

import molsplit
from molsplit.cli import options as o
from molsplit.cli.printing import show


@o.with_shared("Sides", "Input", "Molecules", "Strategy settings")
def split(
    file: o.File,
    output: o.Output = None,
    strategy: o.StrategyName = "spectral",
    val_size: Annotated[
        Any,
        typer.Option(help="A share, or a count of rows.", parser=o.number_or_word, metavar="VALUE"),
    ] = "0",
    folds: Annotated[int | None, typer.Option(help="Make this many folds instead.")] = None,
    stratify: o.Stratify = None,
    target: o.Target = None,
    column: o.Column = None,
    replace: o.Replace = False,
    output_dir: o.OutputDir = None,
    indices: o.Indices = None,
    save: Annotated[str | None, typer.Option(help="Save the split, for `molsplit assign`.")] = None,
    similarity: Annotated[
        bool,
        typer.Option("--similarity", help="Fill the similarity column above 250,000 rows too."),
    ] = False,
    force: o.Force = False,
    as_json: o.Json = False,
    **shared: Any,
) -> None:
    """Add a split column to a table of molecules. By default, writes NAME.split.EXT here."""
    from molsplit.workflows.file_jobs import annotate_file

    smiles_column = shared.pop("smiles_column", None)
    stem = column or ("fold" if folds else "split")
    verb = partial(
        molsplit.split, strategy=strategy, val_size=val_size, folds=folds, stratify=stratify,
        target=target, column=stem, replace=replace, similarity=similarity, **shared,
    )  # fmt: skip
    done = annotate_file(
        verb, file, tag="split", stem=stem, replace=replace, smiles_column=smiles_column,
        output=output, output_dir=output_dir, indices=indices, force=force, save=save,
    )  # fmt: skip
    show(*done, as_json)
