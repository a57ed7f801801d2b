"""Study 2: does caution make better trees under label noise?"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from .._input.parameters import as_parameter
from .._model_sets import as_models
from .._types import Array, Indices
from ..errors import InputError
from ..learn.growing import Grower
from ..learn.nodes import Nodes
from ..models import ANPIM, IDM, Model
from .protocol import Datasets, Trial, run_jobs, splits, trials, with_noise


def noisy_tree_study(
    datasets: Datasets,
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
    # The smallest tree comes first, and so wins a tie.
    alphas = sorted((as_parameter(alpha, "each alpha") for alpha in alphas), reverse=True)
    tuned = [IDM(s) for s in sorted(s_values, reverse=True)]
    models = {"IDM": IDM(1), "A-NPI-M": ANPIM()} if models is None else as_models(models)

    def candidates(X: Array, y: Indices, K: int) -> dict[str, list[Callable[[], Nodes]]]:
        """The trees that each method chooses among, on these rows. Each is made when called."""
        grow = partial(Grower, X.T, y, np.ones_like(y), K)
        full = {"CART": _cart(X, y, K)} | {name: grow(models[name]).grow() for name in models}
        methods: dict[str, Any] = {name: [partial(full[name].pruned, 0)] for name in full}
        methods["IDM, s tuned"] = [grow(model).grow for model in tuned]
        for name, tree in full.items():
            methods[f"{name}, pruned"] = [partial(tree.pruned, alpha) for alpha in alphas]
        if len(methods) != 2 * len(models) + 3:
            raise InputError("a model has the name of one of the study's own methods")
        return methods

    def cross_validate(trial: Trial, rate: float) -> Iterator[tuple[object, ...]]:
        rng = np.random.default_rng(trial.seed)
        features = trial.X.astype(np.float32).astype(float)  # as scikit-learn's trees see it
        for train, test in splits(trial.y, folds, rng):  # drawn first, so rates share them
            X, y = features[train], with_noise(trial.y[train], trial.K, rate, rng)
            hits: dict[str, Any] = defaultdict(int)  # of each candidate, over the inner folds
            for fit, held in splits(y, inner_folds, rng):
                for method, trees in candidates(X[fit], y[fit], trial.K).items():
                    hits[method] += np.array([_hits(tree(), X[held], y[held]) for tree in trees])
            for method, trees in candidates(X, y, trial.K).items():
                best = trees[hits[method].argmax()]()
                accuracy = _hits(best, features[test], trial.y[test]) / len(test)
                yield trial.name, rate, method, accuracy, len(best.leaf_depths())

    jobs = product(trials(datasets, repeats, max_rows, seed), rates)
    rows = run_jobs(cross_validate, jobs, n_jobs)
    table = pd.DataFrame(rows, columns=["dataset", "noise", "method", "accuracy", "leaves"])
    return table.groupby(["dataset", "noise", "method"], sort=False).mean()


def _hits(tree: Nodes, X: Array, y: Indices) -> int:
    return int((tree.counts[tree.leaves(X)].argmax(1) == y).sum())


def _cart(X: Array, y: Indices, K: int) -> Nodes:
    cart = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X, y)
    t = cart.tree_
    counts = np.zeros((t.node_count, K), int)
    counts[:, cart.classes_] = np.rint(t.value[:, 0] * t.n_node_samples[:, None])
    return Nodes(t.children_left, t.children_right, t.feature, t.threshold, counts)
