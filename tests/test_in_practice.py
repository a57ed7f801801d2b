"""The results of notebooks/explore/in_practice.ipynb, tested on that notebook's own code."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import epigap as eg
from epigap.learn import CredalTreeClassifier
from epigap.runner import notebooks

PARAMETERS, *CELLS = (
    cell.source
    for cell in notebooks.read(notebooks.find("in_practice")).cells
    if cell.cell_type == "code"
)
ON_THE_DATA = CELLS[: next(i for i, cell in enumerate(CELLS) if "def rates" in cell) + 1]
TABLES = st.integers(2, 4).flatmap(
    lambda K: st.lists(
        st.lists(st.integers(0, 12), min_size=K, max_size=K).filter(any), min_size=2, max_size=2
    ).map(np.array)
)


def run(**values):
    """The notebook's variables, up to the cells that do not depend on the user's counts."""
    variables = {}
    exec(PARAMETERS, variables)
    variables |= {"samples": 20} | values
    for cell in ON_THE_DATA:
        exec(cell, variables)
    return variables


@pytest.fixture(scope="module")
def notebook():
    return run()


def every_sample(N, K):
    """Up to the order of the classes."""
    parts = combinations_with_replacement(range(N + 1), K - 1)
    return np.array([(*part, N - sum(part)) for part in parts if sum(part) <= N])


@pytest.mark.parametrize(("K", "target", "s"), [(2, 0.1, 1), (3, 0.3, 2.5), (4, 0.4, 1), (5, 1, 1)])
def test_no_sample_of_the_promised_size_misses_the_target(K, target, s):
    always = run(counts=[3, 1], k=K, target=target, s=s)["always"]
    for model in (eg.IDM(s), eg.ANPIM()):
        assert eg.entropy_gap(every_sample(always[model.name], K), model).max() <= target
    assert eg.entropy_gap(every_sample(always["IDM"] - 1, K), eg.IDM(s)).max() > target


@pytest.mark.parametrize("counts", [[5, 1, 0, 0], [7, 2, 1], [2, 2, 1, 1]])
@pytest.mark.parametrize("model", [eg.IDM(1), eg.ANPIM()], ids=lambda model: model.name)
def test_the_gap_of_a_sample_is_first_reached_at_its_size(counts, model):
    sample = np.multiply(counts, 13)
    target = eg.entropy_gap(sample, model) + 1e-10
    assert run(counts=counts, target=target)["here"][model.name] == sample.sum()


@pytest.mark.parametrize(
    ("values", "needed"),
    [
        ({}, [120, 140]),
        ({"counts": {"oak": 25, "ash": 5}, "k": 4}, [120, 140]),
        ({"counts": [30], "k": 4}, [140, 140]),
        ({"counts": [7, 7, 7, 7]}, [1, 140]),
        ({"target": np.log(4)}, [1, 1]),
        ({"target": 50}, [1, 1]),
        ({"s": 0, "epsilon": 0, "size": 0}, [1, 1]),
    ],
)
def test_what_the_idm_needs_at_the_edges(values, needed):
    assert run(**values)["needed"].loc["IDM"].tolist() == needed


def test_the_spread_is_the_binomial_one():
    found = run(counts=[30, 10], samples=20_000)
    first = np.arange(41)
    chance, outcomes = stats.binom.pmf(first, 40, 0.75), np.column_stack([first, 40 - first])
    assert len(found["models"]) == 7
    for name, model in found["models"].items():
        exact = np.sqrt(np.cov(eg.entropy_gap(outcomes, model), aweights=chance, ddof=0))
        assert found["spread"].SD[name] == pytest.approx(exact, rel=0.05)


def test_the_spread_falls_at_the_two_rates():
    spread = run(counts=[6500, 2500, 1000], samples=2000)["spread"]
    expected = [1000 if name in ("IDM", "A-NPI-M") else 10 for name in spread.index]
    assert list(spread.SD / spread["SD at 100 N"]) == pytest.approx(expected, rel=0.1)


@given(table=TABLES, model=st.sampled_from([eg.IDM(1), eg.IDM(3), eg.ANPIM()]))
def test_a_tree_splits_just_when_g_passes_the_bar(notebook, table, model):
    X, y = np.divmod(np.repeat(np.arange(table.size), table.ravel()), K := table.shape[1])
    tree = CredalTreeClassifier(model, classes=range(K)).fit(X[:, None], y)
    assert notebook["splits"](table, model, K) == (tree.get_n_leaves() == 2)
    seen = table[:, table.any(axis=0)]
    G = stats.chi2_contingency(seen, correction=False, lambda_="log-likelihood").statistic
    assert notebook["split_test"](table, model, K)[1] == pytest.approx(G, abs=1e-9)


@given(table=TABLES, epsilon=st.floats(0, 1))
def test_contaminations_gain_is_never_negative(notebook, table, epsilon):
    _, G, bar = notebook["split_test"](table, eg.Contamination(epsilon), table.shape[1])
    assert bar - 1e-9 <= G


@pytest.mark.parametrize("p", [(0.7, 0.3), (0.6, 0.2, 0.2), (0.4, 0.4, 0.2), (0.4, 0.3, 0.2, 0.1)])
@pytest.mark.parametrize("model", [eg.IDM(2), eg.ANPIM()], ids=lambda model: model.name)
def test_the_level_tends_to_its_limit_even_with_ties(notebook, p, model):
    tables = np.random.default_rng(0).multinomial([10**5, 10**6, 3 * 10**6], p, (20_000, 3))
    level = notebook["splits"](tables, model, len(p)).mean()
    assert level == pytest.approx(notebook["limits"](p, 3, s=2)[model.name], abs=0.015)


def test_an_empty_class_sends_the_level_to_zero(notebook):
    rng = np.random.default_rng(0)
    tables = [rng.multinomial([N, N], [0.5, 0.5], (20_000, 2)) for N in (10, 100, 10**6)]
    small, medium, large = (notebook["splits"](each, eg.IDM(1), 3).mean() for each in tables)
    assert small > medium > large == 0


@given(counts=st.lists(st.integers(1, 50), min_size=2, max_size=6), mixed=st.floats(0, 1))
def test_label_noise_never_lowers_the_level(notebook, counts, mixed):
    p = eg.empirical(counts)
    clean, noisy = (notebook["rates"](q, 1) for q in (p, (1 - mixed) * p + mixed / len(p)))
    assert all(noisy[name] <= clean[name] + 1e-12 for name in clean)


@given(x=st.floats(0, 50), freedom=st.integers(1, 12))
def test_the_chi_squared_tail_is_scipys(notebook, x, freedom):
    assert notebook["chi_squared_tail"](x, freedom) == pytest.approx(stats.chi2.sf(x, freedom))


def test_a_file_gives_what_its_table_gives(notebook, tmp_path):
    rows = ["site,tree", *["wet,oak"] * 20, "wet,ash", *["dry,oak"] * 5, *["dry,ash"] * 4]
    (file := tmp_path / "trees.csv").write_text("\n".join(rows))
    found = run(file=file, k=4, read_options={"class_column": "tree", "group_column": "site"})
    assert found["needed"].equals(notebook["needed"])
    assert list(found["found"].bar) == pytest.approx(list(notebook["found"].bar))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"target": 0}, "target must be from"),
        ({"k": 2.5}, "k must be one whole number"),
        ({"k": 3}, "k"),
        ({"epsilon": [0.1]}, "epsilon"),
        ({"counts": [0.8, 0.2]}, "whole"),
        ({"counts": [[[1, 2], [3, 4]]]}, "one sample or one table"),
        ({"counts": [10**13, 1]}, "N up to"),
        ({"file": "absent.csv"}, "no such file"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_to_show(values, cause, capsys):
    variables = run() | values
    capsys.readouterr()
    errors = []
    for cell in ON_THE_DATA:
        try:
            exec(cell, variables)
        except (eg.InputError, NameError) as error:  # later cells find no data
            errors.append(error)
    assert isinstance(errors[0], eg.InputError)
    assert cause in str(errors[0])
    assert capsys.readouterr().out == ""
