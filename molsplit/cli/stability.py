"""molsplit stability"""

from functools import partial
from typing import Annotated, Any

import typer

import molsplit
from molsplit.cli import options as o
from molsplit.cli.printing import show


@o.with_shared("Sides", "Input", "Molecules", "Strategy settings")
def stability(
    file: o.File,
    strategy: o.StrategyName = "spectral",
    runs: Annotated[int, typer.Option(help="How often to refit.")] = 20,
    holdout: Annotated[float, typer.Option(help="The share of units each run leaves out.")] = 0.3,
    scheme: Annotated[str, typer.Option(help="holdout or subsample.")] = "holdout",
    labels: Annotated[str | None, typer.Option(help="A column of labels to compare with.")] = None,
    target: o.Target = None,
    output: o.Output = None,
    report: o.Report = None,
    force: o.Force = False,
    as_json: o.Json = False,
    **shared: Any,
) -> None:
    """Measure how well the clusters and the test set survive a different sample."""
    from molsplit.workflows.file_jobs import report_on_files

    if target:
        shared["target"] = target
    verb = partial(
        molsplit.stability, file, strategy, runs=runs, holdout=holdout, scheme=scheme,
        labels=labels, **shared,
    )  # fmt: skip
    show(*report_on_files(verb, [file], output=output, report=report, force=force), as_json)
