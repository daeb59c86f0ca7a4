"""A model's test scores. A score that is undefined is NaN, never a stand-in."""

import numpy as np

REGRESSION = ("rmse", "mae", "r2", "spearman")
CLASSIFICATION = ("roc_auc", "pr_auc", "mcc")


def regression_scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    from scipy.stats import spearmanr

    scores = dict.fromkeys(REGRESSION, np.nan)
    if len(truth):
        errors = predicted - truth
        scores |= {"rmse": np.sqrt((errors**2).mean()), "mae": np.abs(errors).mean()}
        if np.ptp(truth):
            scores["r2"] = 1 - (errors**2).mean() / truth.var()
        if np.ptp(truth) and np.ptp(predicted):
            scores["spearman"] = spearmanr(truth, predicted).statistic
    return {name: float(value) for name, value in scores.items()}


def classification_scores(truth: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """`chances` has a column a class. With over two classes, AUCs are means of one against rest."""
    from sklearn import metrics

    present = np.unique(truth).astype(int)
    if len(present) < 2:
        return dict.fromkeys(CLASSIFICATION, np.nan)
    positives = present[1:] if chances.shape[1] == 2 else present

    def mean_of(score: object) -> float:
        return float(np.mean([score(truth == c, chances[:, c]) for c in positives]))  # type: ignore[operator]

    return {
        "roc_auc": mean_of(metrics.roc_auc_score),
        "pr_auc": mean_of(metrics.average_precision_score),
        "mcc": float(metrics.matthews_corrcoef(truth.astype(int), chances.argmax(axis=1))),
    }


def optimism(metric: str, random: float, other: float) -> float:
    """How much the random split flatters: a ratio of errors, or a difference of AUCs."""
    if metric == "roc_auc":
        return random - other
    return other / random if random else np.nan
