"""Intervals class by class, for any K."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .._input.listed import CountsLike, as_counts
from .._model_sets import as_models
from .._types import Array
from ..counts import empirical
from ..errors import InputError
from ..models import ANPIM, IDM, Contamination, Model
from ..neighbourhoods import KullbackLeibler, OddsRatio, PariMutuel, TotalVariation
from ..sets.credal_set import CredalSet, Intervals, bounds_of
from ..sets.maxent import max_entropy_distribution
from ..sets.procedure import Step
from ..sets.total_variation import levels
from ..sets.water import most_even_within
from .inputs import (
    UNLISTED,
    Models,
    Sets,
    class_names,
    classes_of,
    given_sets,
    note_unlisted,
    one_sample,
)
from .style import COLOURS, GUIDE, MOST_NAMES, NUMBERED, axes, legend, name_ticks, styles_for


def intervals(
    counts: CountsLike | CredalSet | Sets,
    models: Models = None,
    *,
    classes: Sequence[str] | None = None,
    k: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each model's intervals, with a marker at its maximiser and a black line at p̂.

    With k, one last place stands for each of the classes that are not listed. In place of counts
    and models, give one set, or a mapping from names to sets, to draw their envelopes.
    """
    if (sets := given_sets(counts, models, k)) is not None:
        K, names = classes_of(sets)
        listed, classes = K, names if classes is None else classes
        drawn = {name: _of_set(credal_set, K) for name, credal_set in sets.items()}
    else:
        n, K = one_sample(counts, k)
        listed, classes = len(n), class_names(counts, classes)
        shown = np.append(n, 0) if listed < K else n
        drawn = {name: _of_model(model, shown, K) for name, model in as_models(models).items()}
    if classes is not None and len(classes) != listed:
        raise InputError(f"there are {len(classes)} names for {listed} classes")

    ax, x = axes(ax), np.arange(1, min(listed + 1, K) + 1)
    if sets is None:
        ax.hlines(empirical(shown), x - 0.4, x + 0.4, color="black", linewidth=1, label="p̂")
        note_unlisted(ax, n, K)
    thickness = float(np.clip(36 / len(x), 0.8, 5))
    styles = styles_for(drawn, linestyle="none", markersize=thickness + 1)
    for i, (name, (lower, upper, best)) in enumerate(drawn.items()):
        shifted = x + 0.66 * ((i + 0.5) / len(drawn) - 0.5)  # the models stand side by side
        bars = ax.vlines(shifted, lower, upper, label=f"_{name} bounds")
        bars.set(color=styles[i]["color"], linewidth=thickness, alpha=0.45)
        ax.plot(shifted, best, label=name, **styles[i])
    if listed < K:
        ax.axvline(listed + 0.5, color="0.5", linewidth=0.8, linestyle=":", gid=GUIDE)
        classes = [*(classes or map(str, x[:-1])), f"each {UNLISTED}"]
    _class_axis(ax, len(x))
    if classes is not None and listed <= MOST_NAMES:
        name_ticks(ax, classes)
    legend(ax, markerscale=6 / (thickness + 1))
    return ax


def water_step(bounds: Intervals, step: Step, *, ax: Axes | None = None) -> Axes:
    """One step of `water_filling`. Each class is a vessel with a floor and a lid."""
    ax = axes(ax, (3.6, 3.2))
    x = np.arange(1, len(step.p) + 1)
    ax.bar(x, bounds.lower, 0.7, color="0.8", label="lower bound")
    water = step.p - bounds.lower
    ax.bar(x, water, 0.7, bottom=bounds.lower, color=COLOURS[0], edgecolor="none", label="water")
    ax.bar(x, bounds.width, 0.7, bottom=bounds.lower, fill=False, linewidth=0.8, label="interval")
    raised = list(step.active)
    ax.plot(x[raised], step.p[raised], "^", color="white", markeredgecolor="black", label="raised")
    _class_axis(ax, len(x))
    ax.set_ylim(0, bounds.upper.max() * 1.05)
    ax.set_title(f"{step.limit}; r = {step.remaining:z.3f}", fontsize=10)
    return ax


def _of_model(model: Model, n: Array, K: int) -> tuple[Array, Array, Array]:
    """The bounds and the maximiser of the first classes, whose counts are n."""
    if len(n) < K and type(model) in (IDM, Contamination, ANPIM):  # unobserved classes are alike
        bounds = bounds_of(model(n))
        times = np.append(np.ones(len(n) - 1), K - len(n) + 1)
        return bounds.lower, bounds.upper, most_even_within(bounds.lower, bounds.upper, times)
    if len(n) < K and type(model) is TotalVariation:
        ball = model(n)
        bounds = ball.envelope()
        return bounds.lower, bounds.upper, ball.center.clip(*levels(ball.center, model.radius, K))
    if type(model) in (PariMutuel, OddsRatio, KullbackLeibler):  # unobserved classes stay at 0
        return _of_set(model(n), len(n))
    return _of_set(model(as_counts(n, k=K)[0]), len(n))


def _of_set(credal_set: CredalSet, first: int) -> tuple[Array, Array, Array]:
    bounds, best = bounds_of(credal_set), max_entropy_distribution(credal_set)
    return bounds.lower[:first], bounds.upper[:first], best[:first]


def _class_axis(ax: Axes, K: int) -> None:
    ax.set(xlabel="class", ylabel="probability", xlim=(0.4, K + 0.6))
    ax.locator_params(axis="x", integer=True)
    ax.xaxis.set_gid(NUMBERED)
