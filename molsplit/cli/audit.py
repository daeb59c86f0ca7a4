"""molsplit audit"""

from functools import partial
from typing import Annotated, Any

import typer

import molsplit
from molsplit.cli import options as o
from molsplit.cli.printing import say, show

LEAK_EXIT_CODE = 3


@o.with_shared("Input", "Molecules")
def audit(
    file: o.File,
    test: Annotated[
        str | None,
        typer.Argument(metavar="[TEST_FILE]", help="If given, FILE is the training set."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="The split or fold column.")] = None,
    target: o.Target = None,
    max_leak: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Exit with 3 if a larger share of test leaks."),
    ] = None,
    report: o.Report = None,
    force: o.Force = False,
    as_json: o.Json = False,
    **shared: Any,
) -> None:
    """Measure the leakage of a split that anyone made."""
    from molsplit.workflows.file_jobs import report_on_files

    verb = partial(molsplit.audit, file, test, column=column, target=target, **shared)
    result, written = report_on_files(verb, [file, test], report=report, force=force)
    show(result, written, as_json)
    if max_leak is not None and not (share := result.summary()["leak_share"]) <= max_leak:
        say(f"The leak share, {share:.4g}, is above --max-leak {max_leak:g}.")
        raise typer.Exit(LEAK_EXIT_CODE)
