"""From what the reader typed to everything that the page shows."""

import json
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import epigap as eg
from epigap.data.typed import explorer_counts, sentence_about
from epigap.paper.printed import PARAMETERS, agrees, printed_values

from . import simplex

MOST_DRAWN = 100  # each is a row of the picture
PRINTED = {row["quantity"]: row for row in printed_values()}
CALIBRATION, EXAMPLES = PARAMETERS[6], PARAMETERS[7]
PAPERS_MODELS = eg.paper_models(EXAMPLES["s"], EXAMPLES["epsilon"])
EQ_109 = PRINTED["s* for A-NPI-M"]

Json = dict[str, object]


class Example(NamedTuple):
    label: str
    counts: str
    s: float
    epsilon: float


def examples() -> list[Example]:
    """The paper's samples at its parameters, and Eq. 109's at the s that it prints."""
    s, epsilon = EXAMPLES["s"], EXAMPLES["epsilon"]
    samples = map(_as_typed, [*EXAMPLES["examples"], *EXAMPLES["scenario"]])
    return [
        *(Example(f"({counts})", counts, s, epsilon) for counts in samples),
        Example("Eq. 109", _as_typed(CALIBRATION["counts"]), float(EQ_109["printed"]), epsilon),
    ]


def answer(counts: str, s: str, epsilon: str) -> str:
    """The view as JSON, or else a sentence on what is wrong with the settings."""
    try:
        parameters = _parameter(s, "s"), _parameter(epsilon, "ε", most=1)
    except eg.InputError as error:
        return json.dumps({"error": f"{error}."})
    try:
        return json.dumps(view(_sample(counts), *parameters))
    except eg.InputError as error:
        return json.dumps({"error": sentence_about(error)})


def view(counts: list[float], s: float, epsilon: float) -> Json:
    models = eg.paper_models(s, epsilon)
    sets = [model(counts).envelope() for model in models.values()]
    H = eg.entropy(counts)
    gaps = np.array([eg.entropy_gap(counts, model) for model in models.values()])
    equivalents = np.ravel(eg.equivalent_s(counts, gaps))

    rows = []
    for name, gap, equivalent_s in zip(models, gaps, equivalents, strict=True):
        # A printed value belongs here only if the model has the paper's parameter.
        quantity = f"({_as_typed(counts)}) {name}" if models[name] == PAPERS_MODELS[name] else ""
        is_eq_109 = name == eg.ANPIM.name and counts == CALIBRATION["counts"]
        rows.append(
            {
                "name": name,
                "max_entropy": _shown(H + gap, f"{quantity} H*"),
                "gap": _shown(gap, f"{quantity} gap"),
                "equivalent_s": _shown(equivalent_s, EQ_109["quantity"] if is_eq_109 else ""),
            }
        )
    return {
        "N": f"{sum(counts):,}",
        "K": len(counts),
        "entropy": _shown(H, f"({_as_typed(counts)}) H"),
        "log_K": _shown(eg.entropy([1] * len(counts))),
        "interval": _interval(tuple(counts)),
        "models": rows,
        "p_hat": eg.empirical(counts).tolist(),
        "sets": [_bounds(intervals) for intervals in sets],
        "simplex": simplex.pictures(sets, eg.empirical(counts)) if len(counts) == 3 else None,
    }


def _sample(text: str) -> list[float]:
    counts = explorer_counts(text)
    if len(counts) > MOST_DRAWN:
        raise eg.InputError(f"this page draws up to {MOST_DRAWN} classes, not {len(counts):,}")
    return counts


def _parameter(text: str, name: str, most: float = 1e15) -> float:
    try:
        value = float(text)
    except ValueError:
        value = np.nan
    if not 0 <= value <= most:
        raise eg.InputError(f"{name} must be a number from 0 to {most:g}")
    return value


@lru_cache(maxsize=1)  # it is slow, and stays the same while a slider moves
def _interval(counts: tuple[float, ...]) -> list[Json]:
    return [_shown(end) for end in eg.entropy_interval(counts, k=len(counts))]


def _bounds(intervals: eg.Intervals) -> Json:
    return {
        "lower": intervals.lower.tolist(),
        "upper": intervals.upper.tolist(),
        "maximiser": eg.max_entropy_distribution(intervals).tolist(),
    }


def _shown(value: float | np.ndarray, quantity: str = "") -> Json:
    """A computed value, with what the paper prints for this quantity if it prints anything."""
    value = float(value)
    is_readable = value == 0 or 1e-4 <= value < 1e4
    shown: Json = {"value": value, "text": f"{value:.6f}" if is_readable else f"{value:.3e}"}
    if row := PRINTED.get(quantity):
        shown |= {"where": row["location"], "printed": row["printed"]}
        shown["agrees"] = agrees(value, row["printed"])
    return shown


def _as_typed(counts: list[float]) -> str:
    return ", ".join(map(str, counts))
