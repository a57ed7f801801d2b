"""The models that the notebook more_models defines, each against a route of its own."""

import ast
from itertools import combinations, pairwise, permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot as plt
from scipy import optimize, special, stats

import epigap as eg
from epigap.runner import notebooks

SAMPLES = [[9, 1], [24, 5, 1], [1, 24, 5], [25, 5, 0, 0], [0, 7, 0], [3, 3, 3]]
WITH_UNSEEN = [[1, 0, 0], [2, 2, 0, 0, 0], [3, 0, 1, 0, 0], [4, 2, 2, 0, 0], [5, 1, 4, 1]]


def code_cells():
    cells = notebooks.read(notebooks.find("more_models")).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.fixture(scope="module")
def page():
    """The notebook's imports, functions and classes, with none of its experiments run."""
    code = ast.parse("\n".join(code_cells()))
    definitions = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    code.body = [node for node in code.body if isinstance(node, definitions)]
    exec(compile(code, "more_models", "exec"), names := {})
    return SimpleNamespace(**names)


def greatest_entropy(start, slack, to_distribution=lambda x: x):
    """SciPy's maximum over x in [0, 1] with slack(x) ≥ 0, for a distribution that sums to 1."""
    result = optimize.minimize(
        lambda x: -special.entr(to_distribution(x)).sum(),
        start,
        method="SLSQP",
        bounds=[(0, 1)] * len(start),
        constraints=[
            {"type": "ineq", "fun": slack},
            {"type": "eq", "fun": lambda x: to_distribution(x).sum() - 1},
        ],
        options={"ftol": 1e-12, "maxiter": 500},
    )
    return -result.fun


@pytest.mark.parametrize("counts", SAMPLES, ids=str)
def test_goodman_is_scipys_wilson_interval_with_the_error_shared(page, counts):
    level, bounds = 1 - 0.1 / len(counts), page.goodman(0.9)(counts)
    ends = [stats.binomtest(n, sum(counts)).proportion_ci(level, "wilson") for n in counts]
    assert np.c_[bounds.lower, bounds.upper] == pytest.approx(np.array(ends), abs=1e-12)


@pytest.mark.parametrize("counts", SAMPLES, ids=str)
def test_the_band_has_the_gap_that_scipy_finds(page, counts):
    observed, d = np.cumsum(counts) / sum(counts), np.sqrt(np.log(20) / (2 * sum(counts)))

    def slack(p):
        return np.r_[d + p.cumsum() - observed, d - p.cumsum() + observed]

    H_star = greatest_entropy(np.ones(len(counts)) / len(counts), slack)
    gap = eg.entropy_gap(counts, page.cumulative_band(0.9))
    assert gap == pytest.approx(H_star - stats.entropy(counts), abs=2e-6)


@pytest.mark.parametrize("name", ["goodman", "cumulative_band"])
def test_a_model_takes_a_batch(page, name):
    model, batch = getattr(page, name)(0.3), [[24, 5, 1], [9, 1, 0], [0, 70, 0]]
    one_by_one = [eg.entropy_gap(counts, model) for counts in batch]
    assert eg.entropy_gap(batch, model) == pytest.approx(one_by_one, abs=2e-6)


def test_calibration_matches_one_gap_or_says_that_it_cannot(page):
    found = page.calibrated([9, 1])
    # A-NPI-M reaches (0.8, 0.2), and with two classes every model must reach the same point.
    expected = {"IDM": 1.25, "ε-contamination": 1 / 9, "total variation": 0.1, "pari-mutuel": 1}
    expected |= {"odds ratio": 5 / 9, "Kullback-Leibler": stats.entropy([8, 2], [9, 1])}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert page.calibrated([30, 0, 0])["odds ratio"] == "none"


def circles(counts):
    """For each order of all K classes round a circle, the classes that each slice is open to."""
    for order in permutations(range(len(counts))):
        if order[0] == np.argmax(counts):
            marks = [i for i in order for _ in range(max(counts[i], 1))] + [order[0]]
            spokes = [place for place, i in enumerate(marks) if counts[i]]
            yield [set(marks[start : end + 1]) for start, end in pairwise(spokes)]


def greatest_entropy_on(circle, K):
    """Maximise over the share that each class takes of each slice."""
    slices, classes = np.array([(j, i) for j, group in enumerate(circle) for i in group]).T
    return greatest_entropy(
        1 / np.bincount(slices)[slices],
        lambda shares: 1 + 1e-10 - np.bincount(slices, shares),
        lambda shares: np.bincount(classes, shares, K) / len(circle),
    )


@pytest.mark.parametrize("counts", WITH_UNSEEN, ids=str)
def test_npi_m_has_the_gap_that_scipy_finds_slice_by_slice(page, counts):
    H_star = max(greatest_entropy_on(circle, len(counts)) for circle in circles(counts))
    assert page.npi_m_gap(counts) == pytest.approx(H_star - stats.entropy(counts), abs=1e-6)


@pytest.mark.parametrize("counts", WITH_UNSEEN + SAMPLES, ids=str)
def test_npi_m_has_the_lower_probabilities_and_least_entropy_of_its_approximation(page, counts):
    exact, approximate, K = page.npi_m(counts), eg.ANPIM()(counts), len(counts)
    for event in (list(event) for size in range(1, K) for event in combinations(range(K), size)):
        lower = exact.lower_probability(event).min()
        assert lower == pytest.approx(approximate.lower_probability(event), abs=1e-12)
    assert eg.min_entropy(exact).min() == pytest.approx(eg.min_entropy(approximate), abs=1e-12)


def test_the_hartley_measure_of_a_small_sample_by_hand():
    # A-NPI-M on (9, 1, 0) has one wheel, with a slice open to two classes and one to all three.
    assert eg.hartley(eg.ANPIM()([9, 1, 0])) == pytest.approx((np.log(2) + np.log(3)) / 10)


def test_the_hartley_measure_of_a_hull_by_hand():
    # Classes have at least 0.5, 0.1 and 0.1, and pairs 0.7, 0.6 and 0.3.
    # So two pairs and the whole each have a mass of 0.1.
    hull = eg.Hull([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.6, 0.1, 0.3]])
    assert eg.hartley(hull) == pytest.approx((2 * np.log(2) + np.log(3)) / 10)


def test_the_least_entropy_of_a_wheel_is_that_of_the_best_way_to_give_out_its_slices(page):
    for wheel in page.wheels([4, 2, 2, 0]):
        least = min(stats.entropy(np.bincount(owners)) for owners in product(*wheel.elements()))
        assert eg.min_entropy(eg.Belief(wheel, classes=4)) == pytest.approx(least)


def test_npi_m_refuses_more_wheels_than_it_can_try(page):
    with pytest.raises(eg.InputError, match="at most 7 classes"):
        page.npi_m([1] * 20)


def test_the_notebook_runs_with_no_caution_and_names_its_sample(monkeypatch, capsys):
    monkeypatch.setattr(plt.Figure, "savefig", lambda *_, **__: None)  # it is most of the time
    parameters, *cells = code_cells()
    exec(parameters, names := {})
    names |= {"counts": [7, 0], "delta": 0, "s": 0, "epsilon": 0, "first_sample": [1, 1]}
    names |= {"scenario": [[2, 2, 0, 0, 0]], "examples": [[9, 1]], "largest_K": 2, "largest_N": 1}
    for source in cells:
        exec(source, names)
    printed = capsys.readouterr().out
    assert "Six models of (7, 0), with δ = 0 " in printed
    assert "The two gaps differ on 1 of the 2 samples" in printed
