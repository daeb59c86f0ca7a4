"""molsplit compare"""

from functools import partial
from typing import Annotated, Any

import typer

import molsplit
from molsplit.cli import options as o
from molsplit.cli.printing import show

PARTIAL_EXIT_CODE = 4


@o.with_shared("Sides", "Input", "Molecules", "Strategy settings")
def compare(
    sets: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_SET...", help="Files, or names from `datasets`.")
    ],
    target: o.Target = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option("--strategy", "-s", help=f"Repeat for each of {o.STRATEGY_HELP}"),
    ] = None,
    repeats: Annotated[int, typer.Option(help="Test sets for each strategy.")] = 5,
    model: Annotated[str, typer.Option(help="forest or knn.")] = "forest",
    deployment: Annotated[
        str | None, typer.Option(help="The molecules the model will meet.")
    ] = None,
    stratify: o.Stratify = None,
    runs: Annotated[int, typer.Option(help="Stability runs for spectral; 0 skips them.")] = 20,
    output: o.Output = None,
    report: o.Report = None,
    force: o.Force = False,
    as_json: o.Json = False,
    **shared: Any,
) -> None:
    """Compare strategies on files or benchmark sets. Exits with 4 if only some of them ran."""
    from molsplit.workflows.file_jobs import report_on_files

    verb = partial(
        molsplit.compare, sets[0] if len(sets) == 1 else tuple(sets), strategy, target=target,
        repeats=repeats, model=model, deployment=deployment, stratify=stratify, runs=runs, **shared,
    )  # fmt: skip
    result, written = report_on_files(
        verb, [*sets, deployment], output=output, report=report, force=force
    )
    show(result, written, as_json)
    if result.failures():
        raise typer.Exit(PARTIAL_EXIT_CODE)
