"""Options that several commands share. One that is left unset keeps its Python default."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer


def number_or_word(text: str) -> Any:
    """An int, a float or the text itself; the library says which of them it accepts."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def _option(kind: Any, text: str, *names: str, default: Any = None, **more: Any) -> tuple[Any, ...]:
    return kind, text, names, default, more


def _flag(text: str, name: str) -> tuple[Any, ...]:
    return _option(bool, text, name)


_LOOSE = {"parser": number_or_word, "metavar": "VALUE"}

SHARED: dict[str, dict[str, tuple[Any, ...]]] = {
    "Input": {
        "smiles_column": _option(str, "The structure column, by name or as #3.", default="found"),
        "strict": _flag("Stop at a row with no usable structure.", "--strict"),
        "jobs": _option(int, "Cores to use.", default="all"),
    },
    "Molecules": {
        "fingerprint": _option(
            str, "ecfp4, ecfp6, fcfp4, fcfp6, maccs, rdkit, atom-pair or torsion.", default="ecfp4"
        ),
        "bits": _option(int, "Length of the fingerprint.", default=2048),
        "metric": _option(str, "tanimoto, dice or cosine.", default="tanimoto"),
        "standardize": _option(
            bool, "Fingerprint the parent, or the structure as written.",
            "--standardize/--no-standardize", default="parent",
        ),
        "leak_threshold": _option(float, "A test row leaks above this similarity.", default=0.4),
    },
    "Sides": {
        "test_size": _option(str, "A share, or a count of rows.", default=0.2, **_LOOSE),
        "seed": _option(int, "Varies the split.", default=0),
        "group_by": _option(str, "A column whose groups stay whole."),
        "duplicates": _option(
            str, "together, or independent to reproduce naive splits.", default="together"
        ),
        "scheduler": _option(str, "The address of a Dask scheduler to run on."),
    },
    "Strategy settings": {
        "n_clusters": _option(
            str, "spectral, kmeans, umap: clusters; for stability also a range, 5:20.",
            default="auto", **_LOOSE,
        ),
        "affinity": _option(str, "spectral: rbf or similarity.", default="rbf"),
        "sigma": _option(str, "spectral: the RBF's width.", default="median", **_LOOSE),
        "laplacian": _option(
            str, "spectral: symmetric, random-walk or unnormalized.", default="symmetric"
        ),
        "assignment": _option(str, "spectral: balanced or fill.", default="balanced"),
        "exact": _flag("spectral: fit all points, even above 50,000.", "--exact"),
        "generic": _flag("scaffold: ignore elements and bond orders.", "--generic"),
        "scaffold_order": _option(str, "scaffold: random or deepchem.", default="random"),
        "butina_similarity": _option(float, "butina: least similarity to a centre.", default=0.35),
        "diverse": _option(str, "maxmin: the side for the diverse picks.", default="test"),
        "date_column": _option(str, "time: the column of dates or years."),
        "date_order": _option(str, "time: dmy or mdy, for dates such as 01/02/2024."),
        "property": _option(str, "property: mw, logp, tpsa, heavy-atoms, a column.", default="mw"),
        "test_end": _option(str, "property: the end to test on, high or low.", default="high"),
        "max_lone_share": _option(
            float, "min-leak, gap: most of test for molecules with no neighbour.", default=0.5
        ),
        "effort": _option(int, "min-leak, gap: a multiple of the usual search.", default=1),
    },
}  # fmt: skip

STRATEGY_HELP = (
    "spectral, random, kennard-stone, scaffold, butina, maxmin, spxy, kmeans, umap, time, "
    "property, group, min-leak or gap."
)
File = Annotated[str, typer.Argument(metavar="FILE", help="A table of molecules, or - for stdin.")]
StrategyName = Annotated[str, typer.Option("--strategy", "-s", help=STRATEGY_HELP)]
Target = Annotated[list[str] | None, typer.Option(help="A label column; repeat for several.")]
Stratify = Annotated[list[str] | None, typer.Option(help="A label column to balance; repeatable.")]
Column = Annotated[str | None, typer.Option(help="The name for the added column.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite a column of that name.")]
Output = Annotated[
    str | None, typer.Option("--output", "-o", help="The table to write; - is stdout.")
]
OutputDir = Annotated[str | None, typer.Option(help="Write one file a side in this folder.")]
Indices = Annotated[str | None, typer.Option(help="Write JSON for chemprop's --splits-file.")]
Report = Annotated[str | None, typer.Option(help="Write a self-contained HTML page.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite existing output files.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]


def with_shared(*panels: str) -> Callable[[Callable], Callable]:
    """Give a command these groups of options. It gets those that were set in its `**shared`."""

    def decorate(command: Callable) -> Callable:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        own = {parameter.name for parameter in parameters}
        for panel in panels:
            for name, (kind, text, names, default, more) in SHARED[panel].items():
                shown = default is not None and str(default)
                option = typer.Option(
                    *names, help=text, show_default=shown, rich_help_panel=panel, **more
                )
                parameters.append(
                    inspect.Parameter(
                        name, inspect.Parameter.KEYWORD_ONLY, default=None,
                        annotation=Annotated[kind | None, option],
                    )
                )  # fmt: skip

        @wraps(command)
        def call(**given: Any) -> None:
            command(
                **{name: value for name, value in given.items() if name in own or value is not None}
            )

        call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate
