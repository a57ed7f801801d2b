"""Study 2: does caution make better trees under label noise?"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from .._input.parameters import as_parameter
from .._model_sets import as_models
from .._types import Array, Indices
from ..errors import InputError
from ..learn.growing import Grower
from ..learn.nodes import Nodes
from ..models import ANPIM, IDM, Model
from .protocol import Trial, run_jobs, splits, trials, with_noise

Choice = tuple[Model | None, float]  # a model, or None for CART, and ccp_alpha


def noisy_tree_study(
    datasets: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    models: Mapping[str, Model] | None = None,
    noise: Sequence[float] = (0, 0.1, 0.2, 0.3),
    alphas: Sequence[float] = (0, 0.01, 0.02, 0.04, 0.08),
    s_values: Sequence[float] = (1, 3, 10, 30, 100),
    folds: int = 5,
    inner_folds: int = 3,
    repeats: int = 1,
    max_rows: int = 0,
    seed: int = 0,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Accuracy on clean test labels, and leaves, by data set, noise and method.

    `datasets` maps names to pairs (X, y). Tuning sees only the noisy training labels, and every
    method gets the same folds, the same noise and the same pruning code. `models` maps names to
    models that take the place of the IDM and A-NPI-M, beside CART and the tuned IDM.
    """
    if not (len(noise) and len(alphas) and len(s_values)):
        raise InputError("noise, alphas and s_values each need at least one value")
    rates = [as_parameter(rate, "noise", high=1) for rate in noise]
    alphas = [as_parameter(alpha, "each alpha") for alpha in alphas]
    models = {"IDM": IDM(1), "A-NPI-M": ANPIM()} if models is None else as_models(models)
    methods = _methods(models, alphas, s_values)

    def cross_validate(trial: Trial, rate: float) -> list[tuple[str, float, str, float, int]]:
        rng = np.random.default_rng(trial.seed)
        X = trial.X.astype(np.float32).astype(float)  # as scikit-learn's trees see it
        rows = []
        for train, test in splits(trial.y, folds, rng):  # drawn first, so rates share them
            y = with_noise(trial.y[train], trial.K, rate, rng)
            inner = [
                (_trees(X[train[fit]], y[fit], trial.K), (X[train[held]], y[held]))
                for fit, held in splits(y, inner_folds, rng)
            ]
            outer = _trees(X[train], y, trial.K)
            for method, choices in methods.items():
                hits = [[_hits(tree(*each), *held) for each in choices] for tree, held in inner]
                best = outer(*choices[np.sum(hits, axis=0).argmax()])
                accuracy = _hits(best, X[test], trial.y[test]) / len(test)
                rows.append((trial.name, rate, method, accuracy, len(best.leaf_depths())))
        return rows

    jobs = product(trials(datasets, repeats, max_rows, seed), rates)
    rows = run_jobs(cross_validate, jobs, n_jobs)
    table = pd.DataFrame(rows, columns=["dataset", "noise", "method", "accuracy", "leaves"])
    return table.groupby(["dataset", "noise", "method"], sort=False).mean()


def _methods(
    models: Mapping[str, Model], alphas: Sequence[float], s_values: Sequence[float]
) -> dict[str, list[Choice]]:
    """The trees that each method chooses among. The smallest is first, and so wins a tie."""
    growers: dict[str, Model | None] = {"CART": None, **models}
    methods: dict[str, list[Choice]] = {name: [(model, 0)] for name, model in growers.items()}
    methods["IDM, s tuned"] = [(IDM(s), 0) for s in sorted(s_values, reverse=True)]
    for name, model in growers.items():
        methods[f"{name}, pruned"] = [(model, alpha) for alpha in sorted(alphas, reverse=True)]
    if len(methods) != 2 * len(models) + 3:
        raise InputError("a model has the name of one of the study's own methods")
    return methods


def _trees(X: Array, y: Indices, K: int) -> Callable[[Model | None, float], Nodes]:
    """What gives the tree for each choice, on these rows. Each model's is grown only once."""
    grown: dict[object, Nodes] = {}

    def tree(model: Model | None, alpha: float) -> Nodes:
        key = model if type(model) is IDM else id(model)  # a user's model need not be hashable
        if key not in grown:
            grown[key] = _grow(X, y, K, model)
        return grown[key].pruned(alpha) if alpha else grown[key]

    return tree


def _hits(tree: Nodes, X: Array, y: Indices) -> int:
    return int((tree.counts[tree.leaves(X)].argmax(1) == y).sum())


def _grow(X: Array, y: Indices, K: int, model: Model | None) -> Nodes:
    if model is not None:
        return Grower(X.T, y, np.ones_like(y), K, model).grow()
    cart = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X, y)
    t = cart.tree_
    counts = np.zeros((t.node_count, K), int)
    counts[:, cart.classes_] = np.rint(t.value[:, 0] * t.n_node_samples[:, None])
    return Nodes(t.children_left, t.children_right, t.feature, t.threshold, counts)
