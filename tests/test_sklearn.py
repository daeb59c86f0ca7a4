import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import molsplit
from molsplit.clustering.spectral import Embedding


def test_smiles_as_x_or_as_groups_give_the_same_scores(small):
    cv = pickle.loads(pickle.dumps(molsplit.MoleculeKFold(molsplit.Spectral(n_clusters=12), 3)))
    pipeline = make_pipeline(FunctionTransformer(molsplit.fingerprints), Ridge())
    x = molsplit.fingerprints(small)
    direct = cross_validate(pipeline, small.smiles, small.pKi, cv=cv, n_jobs=2)
    grouped = cross_validate(Ridge(), x, small.pKi, groups=small.smiles, cv=cv, n_jobs=2)
    np.testing.assert_allclose(direct["test_score"], grouped["test_score"], rtol=1e-4)
    assert cross_val_predict(Ridge(), x, small.pKi, groups=small.smiles, cv=cv).shape == (len(x),)


@pytest.mark.parametrize("routing", [False, True])
def test_nested_search(small, routing):
    cv = molsplit.MoleculeKFold("scaffold", 3)
    search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=cv, n_jobs=2, error_score="raise")
    outer = {} if routing else {"groups": small.smiles}
    with sklearn.config_context(enable_metadata_routing=routing):
        scores = cross_validate(
            search, molsplit.fingerprints(small), small.pKi, cv=cv,
            params={"groups": small.smiles}, error_score="raise", **outer,
        )  # fmt: skip
    assert np.isfinite(scores["test_score"]).sum() == 3


def test_each_row_is_tested_once_a_repeat():
    cv = molsplit.MoleculeKFold("random", 5, n_repeats=2)
    tests = [test.tolist() for _, test in cv.split(["C" * n + "O" for n in range(1, 11)])]
    assert cv.get_n_splits() == len(tests) == 10
    for repeat in (tests[:5], tests[5:]):
        assert sorted(row for test in repeat for row in test) == list(range(10))
    assert sorted(tests[:5]) != sorted(tests[5:])


def test_folds_and_repeats_cost_one_clustering(sigma1, monkeypatch):
    solves, solve = [], Embedding.solve
    monkeypatch.setattr(Embedding, "solve", lambda *args: solves.append(solve(*args)))
    assert len(list(molsplit.MoleculeKFold(n_repeats=2).split(sigma1))) == 10
    assert len(solves) == 1


def test_stratify_balances_y(sigma1):
    y = (sigma1.pKi > 9).to_numpy()
    counts = [
        y[test].sum()
        for _, test in molsplit.MoleculeKFold("butina", 3, stratify=True).split(sigma1, y)
    ]
    assert max(counts) - min(counts) <= 3


def test_mistakes():
    with pytest.raises(molsplit.MolsplitError, match=r"position 1.*'C1CC'"):
        list(molsplit.MoleculeKFold("random", 2).split(["CCO", "C1CC", "CCN"]))
    with pytest.raises(molsplit.MolsplitError, match="no folds"):
        molsplit.MoleculeKFold("kennard-stone")


def test_train_test_split_returns_the_users_own_types(small):
    x = molsplit.fingerprints(small)
    pieces = molsplit.train_test_split(x, small, list(small.pKi), groups=small.smiles, val_size=0.1)
    test = molsplit.split(small, val_size=0.1).test
    np.testing.assert_array_equal(pieces[2], x[test])
    pd.testing.assert_frame_equal(pieces[5], small.iloc[test])
    assert pieces[8] == small.pKi[test].tolist()
