"""Large inputs, against a one-core RDKit loop that only parses and fingerprints."""

import numpy as np
from harness import peer, publish, split, warm_up
from inputs import table, zinc

import molsplit


def sample_against_exact():
    data = molsplit.Dataset(zinc()[:120_000])
    spaces = [
        np.linalg.qr(
            molsplit.SpectralClusterer(10, laplacian="random-walk", exact=exact)
            .fit(data)
            .embedding_
        )[0]
        for exact in (False, True)
    ]
    return np.linalg.svd(spaces[0].T @ spaces[1])[1].min()


if __name__ == "__main__":
    warm_up()
    rows = []
    for name, path, strategies in [
        (
            "ZINC, 249,455",
            table("zinc"),
            ["spectral", "random", "kennard-stone", "butina", "min-leak"],
        ),
        ("MOSES, 1,936,962", table("moses"), ["spectral"]),
    ]:
        loop = peer("plain", "loop", path)
        rows.append([name, "RDKit loop", loop, ""])
        for strategy in strategies:
            ours = split(path, "-s", strategy)
            rows.append([name, strategy, ours, f"{ours.seconds / loop.seconds:.2f}×"])
            print(*rows[-1], flush=True)
    cosine = f"smallest principal cosine {sample_against_exact():.4f}"
    rows.append(["ZINC, 120,000", "sampled against exact eigenspace", cosine, ""])
    publish(
        "performance.md", "scale", ["Input", "Work", "Whole process", "Time over the loop's"], rows
    )
