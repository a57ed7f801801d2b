"""Study 5: does the gap of an ensemble know a class that the ensemble never saw?"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from .. import Hull, entropy, entropy_gap, min_entropy
from .._input.parameters import as_count
from .._types import Array, Indices
from ..errors import InputError
from ..learn import credal_set
from .additions import by_name, checked_score, fitted_copy
from .protocol import Trial, run_jobs, seed_of, splits, trials
from .statistics import auroc, compare

TASKS = ("new class", "errors")
LEARNERS = ("forest", "soft forest", "networks")
SCORES = ("hull gap", "envelope gap", "H*", "H* − min H")
BASELINES = ("mutual information", "H", "top probability")
RUN = ["learner", "dataset", "held out", "repeat"]  # classes count from 0, in sorted order
FACTS = ("new", "wrong", "K", "voted", "one-hot", "H* = log K")  # of each prediction
DECIMALS = 7  # a hull's H* is proved to 1e-9, and what lies below that must not break ties
FEWER = (2, 5, 10, 30)  # members, for `growth`
SOFT_LEAF = 5  # the fewest rows in a leaf of the soft forest
HIDDEN, BATCH, STEPS, RATE = 32, 64, 200, 0.01  # each network, and its training by Adam

Score = Callable[[Hull], ArrayLike]  # from a batch of hulls, a number for each
Ensemble: TypeAlias = BaseEstimator | list[BaseEstimator]


class UnseenClasses(NamedTuple):
    rows: pd.DataFrame  # each test prediction: its run, whether it is new or wrong, and its scores
    auroc: pd.DataFrame  # by task, learner and data set; a column for each score
    growth: pd.DataFrame  # by learner, data set and members: new-class AUROCs, and rows at log K

    def tests(self, task: str, learner: str) -> pd.DataFrame:
        """Every score against every baseline, with Holm's correction over all those pairs."""
        table = self.auroc.xs((task, learner), level=["task", "learner"])
        return compare(table, list(product(table.columns.drop(list(BASELINES)), BASELINES)))


def unseen_class_study(
    datasets: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    scores: Mapping[str, Score] | None = None,
    learners: Mapping[str, Ensemble] | None = None,
    trees: int = 100,
    networks: int = 10,
    held_out: int = 0,
    folds: int = 5,
    repeats: int = 1,
    max_rows: int = 0,
    seed: int = 0,
    n_jobs: int = 1,
) -> UnseenClasses:
    """Train three ensembles without one class, and rank their predictions by each score.

    `datasets` maps names to pairs (X, y) of three classes or more. `held_out` classes of each,
    drawn at random, take a turn as the new one; 0 means all. docs/studies.md describes the design.

    `scores` and `learners` add yours to the study's own, by name. A score takes a `Hull`, whose
    `members` have shape (rows, members, K), and returns a number for each row, higher if it is more
    suspect. A learner is a scikit-learn ensemble or a list of classifiers; the study fits copies.
    """
    scores = by_name(scores, "scores", taken=[*SCORES, *BASELINES, *FACTS, *RUN, "task", "members"])
    learners = by_name(learners, "learners", taken=LEARNERS)
    trees, networks = as_count(trees, "trees", 2), as_count(networks, "networks", 2)
    names = [*SCORES, *scores, *BASELINES]

    def cross_validate(trial: Trial, new: int) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The study's `rows` and `growth`, with the class `new` kept out of training."""
        X, y, rng = trial.X, trial.y, np.random.default_rng([*trial.seed, 1 + new])
        by_fold: dict[tuple[str, int], list[pd.DataFrame]] = {}
        for train, test in splits(y, folds, np.random.default_rng(trial.seed)):
            train, state = train[y[train] != new], int(rng.integers(2**31))
            known = np.unique(y[train])
            for name, hull in _hulls(X[train], y[train], X[test], trees, networks, learners, state):
                M = hull.members.shape[1]
                for members in [*(m for m in FEWER if m < M), M]:
                    found = _describe(Hull(hull.members[:, :members]), known, y[test], scores)
                    by_fold.setdefault((name, members), []).append(found)

        whole, growth = {}, []
        for (name, members), tables in by_fold.items():
            rows = pd.concat(tables)
            whole[name, trial.name, new, trial.repeat] = rows  # the last one has all the members
            areas = {score: auroc(rows[score].to_numpy(), rows.new.to_numpy()) for score in names}
            key = {"learner": name, "dataset": trial.name, "members": members}
            growth.append(key | areas | {"H* = log K": rows["H* = log K"].mean()})
        yield pd.concat(whole, names=RUN).reset_index(RUN), pd.DataFrame(growth)

    jobs = [
        (trial, new)
        for trial in trials(datasets, repeats, max_rows, seed)
        for new in _classes_to_hold_out(trial, as_count(held_out, "held_out", 0) or None, seed)
    ]
    found = run_jobs(cross_validate, jobs, n_jobs)
    rows, growth = (pd.concat(tables, ignore_index=True) for tables in zip(*found, strict=True))
    growth = growth.groupby(["learner", "dataset", "members"], sort=False).mean()
    return UnseenClasses(rows, aurocs(rows, names), growth)


def suspicion(hull: Hull) -> pd.DataFrame:
    """The seven scores of each hull in a batch, signed so that higher should mean more suspect.

    >>> suspicion(Hull([[[1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 1, 0]]])).loc[0, "H*"].item()
    0.6931472
    """
    mean, gap = hull.center, entropy_gap(hull)
    H = entropy(mean)
    table = pd.DataFrame(
        {
            "hull gap": gap,
            "envelope gap": entropy_gap(hull.envelope()),
            "H*": H + gap,
            "H* − min H": H + gap - min_entropy(hull),
            "mutual information": H - np.mean(entropy(hull.members), -1),
            "H": H,
            "top probability": -mean.max(-1),
        }
    )
    return table.round(DECIMALS) + 0.0  # adding zero turns −0.0 into 0.0


def aurocs(rows: pd.DataFrame, scores: list[str]) -> pd.DataFrame:
    """Each column's AUROC by task, learner and data set: the mean of the runs that define it."""
    cases = (rows, "new"), (rows[~rows["new"]], "wrong")
    found = {
        (task, *key): [auroc(run[name].to_numpy(), run[truth].to_numpy()) for name in scores]
        for task, (part, truth) in zip(TASKS, cases, strict=True)
        for key, run in part.groupby(RUN, sort=False)
    }
    index = pd.MultiIndex.from_tuples(found, names=["task", *RUN])
    table = pd.DataFrame(found.values(), index, scores)
    return table.groupby(["task", "learner", "dataset"], sort=False).mean()


def _classes_to_hold_out(trial: Trial, most: int | None, seed: int) -> list[int]:
    """Only a class of two rows or more is in every fold's training part."""
    usable = np.flatnonzero(np.bincount(trial.y) >= 2)
    if len(usable) < 3:
        raise InputError(
            f"{trial.name}: in the {len(trial.y)} rows used (see max_rows), only {len(usable)} "
            "classes come up twice or more; the study needs one to hold out and two to learn"
        )
    rng = np.random.default_rng(seed_of(seed, trial.name, "held out"))
    return sorted(rng.permutation(usable)[:most].tolist())


def _describe(
    hull: Hull, known: Indices, truth: Indices, added: Mapping[str, Score]
) -> pd.DataFrame:
    """The facts and the scores of each prediction."""
    scores = suspicion(hull)
    for name, score in added.items():
        scores[name] = checked_score(name, score(hull), len(truth)).round(DECIMALS)
    facts = {
        "new": ~np.isin(truth, known),  # the held-out class, or the only row of another
        "wrong": known[hull.center.round(DECIMALS).argmax(-1)] != truth,
        "K": len(known),
        "voted": (hull.members.max(-2) > 0).sum(-1),  # classes given any probability
        "one-hot": (np.count_nonzero(hull.members, axis=-1) == 1).all(-1),
        "H* = log K": scores["H*"] >= np.log(len(known)) - 10.0**-DECIMALS,
    }
    return pd.DataFrame(facts).join(scores)


def _hulls(
    X: Array,
    y: Indices,
    X_test: Array,
    trees: int,
    networks: int,
    added: Mapping[str, Ensemble],
    state: int,
) -> Iterator[tuple[str, Hull]]:
    """Each learner's name, and the hulls of its members' predictions."""
    for name, leaf in {"forest": 1, "soft forest": SOFT_LEAF}.items():
        forest = RandomForestClassifier(trees, min_samples_leaf=leaf, random_state=state)
        yield name, credal_set(forest.fit(X, y), X_test)

    scaler = StandardScaler()
    scaled = scaler.fit_transform(X)
    members = [_network(scaled, y, state + 1 + m) for m in range(networks)]
    yield "networks", credal_set(members, scaler.transform(X_test))

    for name, learner in added.items():
        if isinstance(learner, list | tuple):
            fitted = [fitted_copy(member, X, y, state + m) for m, member in enumerate(learner)]
        else:
            fitted = fitted_copy(learner, X, y, state)
        yield name, credal_set(fitted, X_test)


def _network(X: Array, y: Indices, state: int) -> MLPClassifier:
    """Trained for a fixed time: a stopping rule could fire at another step on another processor."""
    epochs = ceil(STEPS / ceil(len(y) / BATCH))
    network = MLPClassifier(
        (HIDDEN,),
        batch_size=min(BATCH, len(y)),
        learning_rate_init=RATE,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=state,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scikit-learn turns Ctrl-C into this warning, and would keep half a network.
        warnings.filterwarnings("error", "Training interrupted")
        return network.fit(X, y)
