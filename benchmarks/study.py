"""Every strategy on MoleculeNet and ChEMBL sets, and against a real time split."""

import sys

import numpy as np
import pandas as pd
from harness import ROOT, publish
from inputs import real
from matplotlib.figure import Figure

import molsplit

STRATEGIES = [
    "kennard-stone", "spxy", "random", "scaffold", "maxmin", "property", "kmeans", "umap",
    "spectral", "butina", "min-leak", "gap",
]  # fmt: skip
MOLECULENET = {
    "SAMPL.csv": ["expt"],
    "delaney-processed.csv": ["measured log solubility in mols per litre"],
    "Lipophilicity.csv": ["exp"],
    "bace.csv.gz": ["pIC50"],
    "BBBP.csv": ["p_np"],
    "clintox.csv": ["CT_TOX"],
    "tox21.csv": ["SR-MMP"],
    "sider.csv": ["Hepatobiliary disorders"],
    "HIV.csv": ["HIV_active"],
}


def compared(data, **options):
    summary = molsplit.compare(data, STRATEGIES, runs=0, **options).summary()
    print(*summary["failures"], sep="\n", file=sys.stderr)
    return next(iter(summary["sets"].values()))


def across_sets():
    sets = {path: ["pKi"] for path in sorted((ROOT / "data").glob("*.csv"))}
    sets |= {real(name): target for name, target in MOLECULENET.items()}
    rows = []
    for path, target in sets.items():
        found = compared(path, target=target, model="knn")
        for name, one in found["strategies"].items():
            neutral = float(found["main_score"] == "rmse")
            rows.append(
                {
                    "set": path.name, "strategy": name, "score": found["main_score"],
                    "kind": "ChEMBL" if path.name.startswith("CHEMBL") else "MoleculeNet",
                    "leaks": one["measures"]["leak_share"]["mean"], "stays": one["test_retention"],
                    "optimism": one.get("optimism", neutral),
                }
            )  # fmt: skip
        print(path.name, flush=True)
    return pd.DataFrame(rows)


def against_time():
    frame = pd.read_csv(real("target_CHEMBL217.csv.gz"))
    frame = frame[frame.standard_relation == "="].drop(columns="standard_relation")
    frame["pKi"] = 9 - np.log10(frame.standard_value)
    return compared(frame, target="pKi", date_column="year")["strategies"]


def draw(table, timed):
    figure = Figure(figsize=(11, 4), layout="constrained")
    leaks, optimism, time = figure.subplots(1, 3, sharey=True)
    for axes, column, part in [
        (leaks, "leaks", table),
        (optimism, "optimism", table[table.score == "rmse"]),
    ]:
        axes.scatter(part[column], part.strategy.map(STRATEGIES.index), s=14, alpha=0.45, lw=0)
        means = part.groupby("strategy")[column].mean()[STRATEGIES]
        axes.scatter(means, range(len(means)), marker="|", s=200, color="black")
    errors = pd.DataFrame([timed[name]["measures"]["rmse"] for name in STRATEGIES]).astype(float)
    time.errorbar(errors["mean"], range(len(errors)), xerr=errors.sd, fmt="o", ms=4)
    time.axvline(
        timed["time"]["measures"]["rmse"]["mean"], color="#D55E00", label="real time split"
    )
    time.legend(frameon=False, loc="upper center")
    leaks.set_yticks(range(len(STRATEGIES)), STRATEGIES)
    leaks.invert_yaxis()
    leaks.set(title="Leaks (a dot for each set)", xlabel="share of test rows above 0.4 to train")
    optimism.set(
        title="Optimism of the random split", xlabel="RMSE over random's, nearest neighbours"
    )
    time.set(title="Dopamine D2 (CHEMBL217)", xlabel="RMSE in pKi, random forest")
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs/study.png", dpi=110)


if __name__ == "__main__":
    table, timed = across_sets(), against_time()
    rows = []
    for name in STRATEGIES:
        own = table[table.strategy == name]
        leaks, optimism = own.groupby("kind").leaks.mean(), own.groupby("score").optimism.mean()
        rows.append(
            [name, len(own), f"{leaks['ChEMBL']:.0%}", f"{leaks['MoleculeNet']:.0%}",
             f"{optimism['rmse']:.2f}", f"{optimism['roc_auc']:+.3f}", f"{own.stays.mean():.0%}"]
        )  # fmt: skip
    header = [
        "Strategy",
        "Sets",
        "Leaks, ChEMBL",
        "Leaks, MoleculeNet",
        "RMSE over random's",
        "ROC AUC lost",
        "Test rows that stay",
    ]
    publish("study.md", "sets", header, rows)
    truth, rows = timed["time"]["measures"]["rmse"]["mean"], []
    for name, one in sorted(
        timed.items(), key=lambda item: abs(item[1]["measures"]["rmse"]["mean"] - truth)
    ):
        error, leaks = one["measures"]["rmse"], one["measures"]["leak_share"]["mean"]
        spread = "" if error["sd"] is None else f" ± {error['sd']:.3f}"
        rows.append(
            [
                name,
                one["distinct_test_sets"],
                f"{error['mean']:.3f}{spread}",
                f"{error['mean'] - truth:+.3f}",
                f"{leaks:.0%}",
            ]
        )
    publish(
        "study.md",
        "time",
        ["Strategy", "Test sets", "RMSE", "From the time split's", "Leaks"],
        rows,
    )
    draw(table, timed)
