import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error

import molsplit
from molsplit.inputs.benchmarks import BENCHMARKS
from molsplit.measures.shift import representativeness


def strategies_of(result):
    return next(iter(result.summary()["sets"].values()))["strategies"]


def test_defaults(sigma1):
    result = molsplit.compare(sigma1, target="pKi", model="knn", runs=4)
    found = strategies_of(result)
    assert list(found) == ["random", "kennard-stone", "scaffold", "butina", "spectral", "min-leak"]
    assert found["kennard-stone"]["distinct_test_sets"] == 1
    assert found["kennard-stone"]["measures"]["rmse"]["sd"] is None
    assert found["spectral"]["distinct_test_sets"] == 5
    assert found["kennard-stone"]["optimism"] < 1 < found["spectral"]["optimism"]
    tidy = result.to_frame()
    assert not tidy.duplicated(["set", "strategy", "repeat", "measure"]).any()
    errors = tidy[tidy.measure == "rmse"].groupby("strategy").value.mean()
    assert found["butina"]["optimism"] == pytest.approx(errors["butina"] / errors["random"])
    assert "regression of pKi" in repr(result)


def test_a_users_model_scores_as_it_does_by_hand(small):
    found = strategies_of(
        molsplit.compare(small, "scaffold", target="pKi", model=Ridge(), repeats=1)
    )
    split, x, y = molsplit.split(small, "scaffold"), molsplit.fingerprints(small), small.pKi
    predicted = Ridge().fit(x[split.train], y[split.train]).predict(x[split.test])
    measures = found["scaffold"]["measures"]
    assert measures["rmse"]["mean"] == pytest.approx(
        root_mean_squared_error(y[split.test], predicted), 1e-4
    )
    baseline = np.sqrt(((y[split.test] - y[split.train].mean()) ** 2).mean())
    assert measures["baseline_rmse"]["mean"] == pytest.approx(baseline)


def test_undefined_scores_are_counted_and_left_out(small):
    frame = small.assign(
        rare=(small.index < 2) * 1, sparse=(small.pKi > 7.5).where(small.index % 3 > 0)
    )
    result = molsplit.compare(frame, "random", target=["rare", "sparse"], repeats=6)
    measures, tidy = strategies_of(result)["random"]["measures"], result.to_frame()
    rare = tidy[tidy.measure == "roc_auc[rare]"].value
    assert 0 < measures["roc_auc[rare]"]["n_undefined"] == rare.isna().sum() < 6
    assert measures["roc_auc[rare]"]["mean"] == pytest.approx(rare.mean())
    assert measures["roc_auc[sparse]"]["mean"] > measures["baseline_roc_auc"]["mean"] == 0.5


def test_deployment_ranks_strategies_and_dates_add_the_time_split(sigma1, dopamine):
    frame = sigma1.assign(made=1000 + sigma1.index)
    result = molsplit.compare(
        frame,
        ["random", "min-leak"],
        deployment=dopamine.structures[::9],
        date_column="made",
        repeats=2,
    )
    ranking = result.summary()["sets"]["data"]["deployment_ranking"]
    assert set(ranking) == {"random", "min-leak", "time"} and ranking[-1] == "random"
    sample = np.random.default_rng(0).normal(size=300)
    assert representativeness(sample, sample) == 1
    assert representativeness(sample, sample + 50) == pytest.approx(0, abs=1e-6)


def test_one_failure_does_not_lose_the_rest(cli, small):
    small.to_csv("a.csv", index=False)
    options = ["-s", "random", "-s", "time", "--model", "knn", "-o", "tidy.csv", "--json"]
    summary = cli("compare", "a.csv", "missing.csv", "freesolv", *options, code=4).json
    assert len(summary["failures"]) == 3
    assert summary["sets"]["freesolv"]["targets"]["expt"]["task"] == "regression"
    assert set(pd.read_csv("tidy.csv").set) == {"a", "freesolv"}


def test_offline_sets(cli):
    for entry in cli("datasets", "--json").json["datasets"]:
        if entry["offline"]:
            frame = molsplit.load_benchmark(entry["name"])
            assert len(molsplit.Dataset(frame)) == len(frame) == entry["rows"]
            assert frame[frame.attrs["targets"][0]].dtype == float


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves a folder on this machine in place of the download site."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("MOLSPLIT_DATA_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("MOLSPLIT_CACHE", str(tmp_path / "cache"))

    def publish(name, content):
        path = tmp_path / BENCHMARKS[name].files[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    yield publish
    server.shutdown()
    server.server_close()


def test_a_download_is_checked_and_happens_once(mirror, monkeypatch):
    with pytest.raises(molsplit.MolsplitError, match="Cannot download"):
        molsplit.load_benchmark("bbbp")
    content = b"smiles,p_np\nCCO,1\nC1CC,0\n"
    published = mirror("bbbp", content)
    with pytest.raises(molsplit.MolsplitError, match="SHA-256"):
        molsplit.load_benchmark("bbbp")
    entry = replace(BENCHMARKS["bbbp"], sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(BENCHMARKS, "bbbp", entry)
    assert molsplit.load_benchmark("bbbp").smiles.tolist() == ["CCO", "C1CC"]
    published.unlink()
    assert len(molsplit.load_benchmark("bbbp")) == 2


def test_every_download_has_the_hash_rows_and_targets_of_its_source(real, mirror):
    import gzip

    sources = pd.read_csv(real / "SOURCES.tsv", sep="\t").set_index("sha256_at_origin")
    for name, entry in BENCHMARKS.items():
        if entry.sha256:
            source = sources.loc[entry.sha256]
            assert (
                source.origin.removeprefix("github:").replace("@", "/").replace(":", "/")
                == entry.files[0]
            )
            content = (real / source.file).read_bytes()
            mirror(name, gzip.decompress(content) if source.file.endswith(".gz") else content)
            frame = molsplit.load_benchmark(name)
            assert len(frame) == entry.rows and {"smiles", *frame.attrs["targets"]} <= set(frame)
