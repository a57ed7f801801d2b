"""Study 5: does the gap of an ensemble know a class that the ensemble never saw?"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .. import Hull, entropy, entropy_gap, min_entropy
from .._input.parameters import as_count
from .._types import Array, Indices
from ..errors import InputError
from ..learn import credal_set
from .additions import by_name, checked_score, fitted_copy
from .protocol import Datasets, Trial, run_jobs, seed_of, splits, trials
from .statistics import against_baselines, auroc

TASKS = ("new class", "errors")
LEARNERS = ("forest", "soft forest", "networks")
SCORES = ["hull gap", "envelope gap", "H*", "H* − min H"]
BASELINES = ["mutual information", "H", "top probability"]
RUN = ["learner", "dataset", "held out", "repeat"]  # classes count from 0, in sorted order
SIZE = ["members", "whole"]  # how many of an ensemble predicted, and whether that is all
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
        return against_baselines(self.auroc.loc[task].loc[learner], BASELINES)


def unseen_class_study(
    datasets: Datasets,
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
    drawn at random, take a turn as the new one; 0 means all.

    `scores` and `learners` add yours to the study's own, by name. A score takes a `Hull`, whose
    `members` have shape (rows, members, K), and returns a number for each row, higher if it is more
    suspect. A learner is a scikit-learn ensemble or a list of classifiers; the study fits copies.
    """
    scores = by_name(scores, "scores", taken=[*SCORES, *BASELINES, *FACTS, *RUN, "task", *SIZE])
    learners = by_name(learners, "learners", taken=LEARNERS)
    trees, networks = as_count(trees, "trees", 2), as_count(networks, "networks", 2)
    names = [*SCORES, *scores, *BASELINES]

    def cross_validate(trial: Trial, new: int) -> Iterator[pd.DataFrame]:
        """The predictions of each ensemble's first members, with the class `new` kept from it."""
        X, y, rng = trial.X, trial.y, np.random.default_rng([*trial.seed, 1 + new])
        run = {"dataset": trial.name, "held out": new, "repeat": trial.repeat}
        for train, test in splits(y, folds, np.random.default_rng(trial.seed)):
            train, state = train[y[train] != new], int(rng.integers(2**31))
            ensembles = _ensembles(trees, networks, len(train), state) | learners
            for name, ensemble in ensembles.items():
                P = credal_set(_fitted(ensemble, X[train], y[train], state), X[test]).members
                M = P.shape[1]
                for members in [*(m for m in FEWER if m < M), M]:
                    found = _describe(Hull(P[:, :members]), np.unique(y[train]), y[test], scores)
                    yield found.assign(learner=name, **run, members=members, whole=members == M)

    jobs = [
        (trial, new)
        for trial in trials(datasets, repeats, max_rows, seed)
        for new in _classes_to_hold_out(trial, as_count(held_out, "held_out", 0) or None, seed)
    ]
    found = pd.concat(run_jobs(cross_validate, jobs, n_jobs))
    rows = found[found.whole].drop(columns=SIZE).reset_index(drop=True)
    runs = found.groupby([*RUN, "members"], sort=False)
    growth = _areas(runs, names, "new").join(runs["H* = log K"].mean())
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
    new = _areas(rows.groupby(RUN, sort=False), scores, "new")
    errors = _areas(rows[~rows.new].groupby(RUN, sort=False), scores, "wrong")
    table = pd.concat([new, errors], keys=TASKS, names=["task"])
    return table.groupby(["task", "learner", "dataset"], sort=False).mean()


def _areas(runs: pd.api.typing.DataFrameGroupBy, scores: list[str], truth: str) -> pd.DataFrame:
    return runs[[*scores, truth]].apply(lambda run: run[scores].apply(auroc, wrong=run[truth]))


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


def _ensembles(trees: int, networks: int, rows: int, state: int) -> dict[str, Ensemble]:
    """The study's own, for this many training rows."""
    # A fixed time, since a stopping rule could fire at another step on another processor.
    epochs = ceil(STEPS / ceil(rows / BATCH))
    network = partial(
        MLPClassifier,
        HIDDEN,
        batch_size=min(BATCH, rows),
        learning_rate_init=RATE,
        max_iter=epochs,
        n_iter_no_change=epochs,
    )
    return {
        "forest": RandomForestClassifier(trees),
        "soft forest": RandomForestClassifier(trees, min_samples_leaf=SOFT_LEAF),
        "networks": [
            make_pipeline(StandardScaler(), network(random_state=state + 1 + m))
            for m in range(networks)
        ],
    }


def _fitted(ensemble: Ensemble, X: Array, y: Indices, state: int) -> Ensemble:
    if not isinstance(ensemble, list | tuple):
        return fitted_copy(ensemble, X, y, state)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
        # scikit-learn turns Ctrl-C into this warning, and would keep half a network.
        warnings.filterwarnings("error", "Training interrupted")
        return [fitted_copy(member, X, y, state + m) for m, member in enumerate(ensemble)]
