"""Study 1: does the gap flag wrong predictions?"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from .._input.parameters import as_count, as_parameter
from .._model_sets import as_models
from .._types import Array, Indices, Mask, Numbers
from ..counts import entropy
from ..diagnosis import READINGS
from ..errors import InputError
from ..gap import entropy_gap, normalized_gap
from ..learn import class_counts
from ..models import Model
from .additions import by_name, checked_score, fitted_copy
from .protocol import Datasets, Trial, run_jobs, splits, trials, with_noise
from .statistics import against_baselines, auroc, errors_among_lowest

SETTINGS = ("clean", "noisy", "rare class")
LEARNERS = ("full tree", "pruned tree", "k nearest", "radius")
BASELINES = ["H", "top probability", "N", "Laplace H", "Laplace top probability"]
COVERAGE = np.arange(1, 21) / 20
KEYS = ["dataset", "setting", "learner"]
DECIMALS = 10  # scores are rounded, so that noise does not break ties such as H* = log K

Score = Callable[[Numbers], ArrayLike]  # from counts of shape (rows, K), a number for each row


class ErrorFlags(NamedTuple):
    """Each table is indexed by data set, setting and learner, and averaged over the repeats."""

    auroc: pd.DataFrame  # a column for each score
    risk: pd.DataFrame  # the same, with a row for each coverage
    cells: pd.DataFrame  # for each model and reading: shares of all predictions
    overview: pd.DataFrame  # error rate, and shares of empty and of uniform counts

    def tests(self, setting: str, learner: str) -> pd.DataFrame:
        """Every score against every baseline, with Holm's correction over all those pairs."""
        return against_baselines(self.auroc.xs((setting, learner), level=KEYS[1:]), BASELINES)

    def verdicts(self) -> pd.DataFrame:
        """The best mean AUROC on each side, and how many scores beat every baseline at p < 0.05."""
        mean = self.auroc.groupby(KEYS[1:], sort=False).mean().dropna()
        sides = {"score": mean.drop(columns=BASELINES), "baseline": mean[BASELINES]}
        columns = {}
        for side, areas in sides.items():
            columns[f"best {side}"] = areas.round(10).idxmax(axis=1)
            columns[f"AUROC, {side}"] = areas.max(axis=1)
        columns["beat every baseline"] = [_winners(self.tests(*key)) for key in mean.index]
        return pd.DataFrame(columns)

    def readings(self, setting: str, learner: str) -> pd.DataFrame:
        """Table 4's cells, beside cells of the same sizes that split on N instead of the gap."""
        cells = self.cells.xs((setting, learner), level=KEYS[1:])
        mean = cells.groupby(["model", "reading"], sort=False).mean()
        mean["error rate"] = mean.pop("errors") / mean.share
        mean["error rate, split on N"] = mean.pop("errors by N") / mean.share
        return mean


def error_flag_study(
    datasets: Datasets,
    models: Mapping[str, Model] | None = None,
    *,
    scores: Mapping[str, Score] | None = None,
    learners: Mapping[str, BaseEstimator] | None = None,
    folds: int = 5,
    repeats: int = 2,
    noise: float = 0.2,
    rare_share: float = 0.1,
    neighbours: int = 10,
    ccp_alpha: float = 0.02,
    max_rows: int = 0,
    seed: int = 0,
    n_jobs: int = 1,
) -> ErrorFlags:
    """Cross-validate four learners, and rank their predictions by each score.

    `datasets` maps names to pairs (X, y). The notebook error_flags describes the design.

    `scores` and `learners` add yours to the study's own, by name. A score takes counts of shape
    (rows, K) and returns a number for each row, higher if it is more suspect. A learner is a
    scikit-learn tree or neighbours classifier, of which the study fits copies.
    """
    models = as_models(models)
    learners = by_name(learners, "learners", taken=LEARNERS)
    noise = as_parameter(noise, "noise", high=1)
    rare_share = as_parameter(rare_share, "rare_share", high=1)
    neighbours, ccp_alpha = as_count(neighbours, "neighbours"), as_parameter(ccp_alpha, "ccp_alpha")

    def cross_validate(trial: Trial, setting: str) -> Iterator[tuple[object, ErrorFlags]]:
        """Each learner's part of the four tables, from its predictions pooled over the folds."""
        rng = np.random.default_rng(trial.seed)
        outcomes: dict[str, list[tuple[Numbers, Mask]]] = {}
        for train, test in splits(trial.y, folds, rng):  # drawn first, so settings share them
            if setting == "rare class":
                train = _with_rare_class(trial.y, train, rare_share, rng)
            if len(train) <= neighbours:
                raise InputError(f"{trial.name} has too few rows for {neighbours} neighbours")
            y = with_noise(trial.y[train], trial.K, noise if setting == "noisy" else 0, rng)
            fitted = _fitted(trial.X[train], y, trial.X[test], ccp_alpha, neighbours, learners)
            for name, learner, X_test in fitted:
                counts = class_counts(learner, X_test, classes=range(trial.K))
                if counts.ndim > 2:
                    raise InputError(f"the learner {name!r} is an ensemble; use unseen_class_study")
                guess = np.where(counts.any(1), counts.argmax(1), np.bincount(y).argmax())
                outcomes.setdefault(name, []).append((counts, guess != trial.y[test]))
        for name, by_fold in outcomes.items():
            counts, wrong = map(np.concatenate, zip(*by_fold, strict=True))
            tables = _measure(counts, wrong, suspicion(counts, models, scores), models)
            yield (trial.name, setting, name), tables

    jobs = product(trials(datasets, repeats, max_rows, seed), SETTINGS)
    keys, found = zip(*run_jobs(cross_validate, jobs, n_jobs), strict=True)

    def mean(table: str, *own_keys: str) -> pd.DataFrame:
        rows = pd.concat([getattr(each, table) for each in found], keys=keys, names=KEYS)
        return rows.groupby([*KEYS, *own_keys], sort=False).mean()

    return ErrorFlags(
        mean("auroc"), mean("risk", "coverage"), mean("cells", "model", "reading"), mean("overview")
    )


def suspicion(
    counts: Numbers, models: Mapping[str, Model], scores: Mapping[str, Score] | None = None
) -> pd.DataFrame:
    """Every score for each prediction, signed so that higher should mean more likely wrong."""
    seen = counts.sum(1) > 0
    n = np.sort(counts[seen])  # sorted, so that the same counts in another order tie exactly
    N, H, smoothed = n.sum(1), entropy(n), n + 1
    columns = {
        "H": H,
        "top probability": -n.max(1) / N,
        "N": -N,
        "Laplace H": entropy(smoothed),
        "Laplace top probability": -smoothed.max(1) / smoothed.sum(1),
    }
    for name, model in models.items():
        gap = columns[f"{name} gap"] = entropy_gap(n, model)
        # Uniform counts: the set holds the uniform distribution, which elsewhere scores 1.
        columns[f"{name} normalised gap"] = np.nan_to_num(normalized_gap(n, model), nan=1)
        columns[f"{name} H*"] = H + gap
    for name, score in by_name(scores, "scores", taken=[*columns, *KEYS, "coverage"]).items():
        columns[name] = checked_score(name, score(counts[seen]), len(n))
    table = pd.DataFrame(columns, np.flatnonzero(seen), dtype=float).round(DECIMALS)
    return table.reindex(range(len(counts)), fill_value=np.inf)  # no evidence is the most suspect


def _winners(tests: pd.DataFrame) -> int:
    better = (tests["Holm p"] < 0.05) & (tests["mean lead"] > 0)
    return better.groupby(tests.this).all().sum()


def _with_rare_class(y: Indices, train: Indices, share: float, rng: np.random.Generator) -> Indices:
    """The training rows, with only this share of the smallest class."""
    classes, sizes = np.unique(y, return_counts=True)
    members = rng.permutation(train[y[train] == classes[sizes.argmin()]])
    return np.setdiff1d(train, members[max(1, round(share * len(members))) :])


def _fitted(
    X: Array, y: Indices, X_test: Array, alpha: float, k: int, added: Mapping[str, BaseEstimator]
) -> Iterator[tuple[str, BaseEstimator, Array]]:
    """Each learner's name, the fitted learner, and the test rows as it is to see them."""
    for name, pruning in {"full tree": 0, "pruned tree": alpha}.items():
        tree = DecisionTreeClassifier(criterion="entropy", ccp_alpha=pruning, random_state=0)
        yield name, tree.fit(X, y), X_test

    # On a grid of 1/1024, squared distances are exact, and so the same on every processor.
    scaler = StandardScaler().fit(X)
    grid, grid_test = (np.rint(scaler.transform(part) * 1024) for part in (X, X_test))
    nearest = KNeighborsClassifier(k, algorithm="brute").fit(grid, y)
    yield "k nearest", nearest, grid_test
    radius = np.median(nearest.kneighbors()[0][:, -1]) * (1 + 1e-12)
    yield "radius", RadiusNeighborsClassifier(radius, algorithm="brute").fit(grid, y), grid_test

    for name, learner in added.items():
        yield name, fitted_copy(learner, X, y, seed=0), X_test


def _measure(
    counts: Numbers, wrong: Mask, table: pd.DataFrame, models: Iterable[str]
) -> ErrorFlags:
    """The tables for one data set, setting and learner."""
    scores = {name: column.to_numpy() for name, column in table.items()}
    kept = COVERAGE * len(wrong)
    areas = {name: auroc(score, wrong) for name, score in scores.items()}
    risk = {name: errors_among_lowest(score, wrong, kept) / kept for name, score in scores.items()}
    seen = counts.any(1)
    uniform = seen & (np.ptp(counts, axis=1) == 0)
    overview = {"error rate": wrong.mean(), "empty": (~seen).mean(), "uniform": uniform.mean()}

    # Table 4's cells: split at half of log K by entropy, then each half at its median gap.
    high_H = scores["H"] > round(np.log(counts.shape[1]) / 2, DECIMALS)
    halves = [(seen & ~high_H, READINGS[:2]), (seen & high_H, READINGS[2:])]
    cells, n = [], len(wrong)
    for model, (half, (low_gap, high_gap)) in product(models, halves):
        gap, errors = scores[f"{model} gap"][half], wrong[half]
        is_low = gap <= (np.median(gap) if half.any() else 0)
        # For comparison: the errors in cells of the same sizes, if N alone made the split.
        by_N = errors_among_lowest(scores["N"][half], errors, is_low.sum())
        cells.append((model, low_gap, is_low.sum() / n, errors[is_low].sum() / n, by_N / n))
        by_N = errors.sum() - by_N
        cells.append((model, high_gap, (~is_low).sum() / n, errors[~is_low].sum() / n, by_N / n))
    return ErrorFlags(
        pd.DataFrame([areas]),
        pd.DataFrame(risk | {"coverage": COVERAGE}),
        pd.DataFrame(cells, columns=["model", "reading", "share", "errors", "errors by N"]),
        pd.DataFrame([overview]),
    )
