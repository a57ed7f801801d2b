import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import epigap as eg

MODELS = list(eg.paper_models().values())
USES = [
    eg.entropy,
    eg.empirical,
    lambda n: eg.equivalent_s(n, 0),
    lambda n: eg.equivalent_epsilon(n, 0),
]
USES += [lambda n, m=m: eg.entropy_gap(n, m) for m in [*MODELS, lambda n: eg.ANPIM()(n)]]
USES += [lambda n, m=m: eg.normalized_gap(n, m) for m in MODELS]
USES += [lambda n, m=m, f=f: f(m(n)) for m in MODELS for f in (eg.max_entropy, eg.min_entropy)]
TABLE = [[255, 200, 0], [9, 1, 255]]


@pytest.mark.parametrize(
    "table",
    [
        np.array(TABLE, np.uint8),
        np.array(TABLE, np.float32),
        np.array(TABLE, np.float16),
        np.asfortranarray(TABLE, float),
        np.repeat(TABLE, 2, axis=1)[:, ::2],
        np.broadcast_to(np.array(TABLE, float), (2, 3)),
        pd.DataFrame(TABLE),
        pd.DataFrame(TABLE, dtype="Int64"),
        [[Fraction(x) for x in row] for row in TABLE],
    ],
)
def test_every_container_gives_the_same_answer_and_is_left_alone(table):
    for use in USES:
        assert use(table).tolist() == use(TABLE).tolist()
    assert np.array(table).tolist() == TABLE


@pytest.mark.parametrize("K", [2, 3, 5, 300])
def test_a_batch_of_several_blocks_is_its_rows(K):
    n = np.random.default_rng(K).integers(1, 30, (2, 40_000 // K, K))
    for model in MODELS:
        gaps = eg.entropy_gap(n, model)
        assert gaps == approx(eg.max_entropy(model(n)) - eg.entropy(n), abs=1e-13)
        assert gaps[1, -1] == approx(eg.entropy_gap(n[1, -1], model), abs=1e-15)


def test_one_vector_gives_a_float_and_no_rows_give_none():
    for use in USES:
        assert type(use(pd.Series([9, 1]))) is (np.ndarray if use is eg.empirical else float)
        assert len(use(np.empty((0, 3)))) == 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([3, -1], "negative"),
        ([3, np.nan], "NaN"),
        ([np.inf, -np.inf], "infinite"),
        ([3, 1j], "complex"),
        ([3, "1"], "non-numeric"),
        ([3, None], "non-numeric"),
        ([0, 0], "no observations"),
        ([2**53, 1], "too large"),
        ([2**63 - 1, 2**63 - 1], "too large"),
        ([1e308, 1e308], "too large"),
        ([10**400, 1], "too large"),
    ],
)
def test_bad_counts_name_the_cause_and_the_row(row, cause):
    for use in USES:
        with pytest.raises(ValueError, match=f"{cause}.*row 1"):
            use([[9, 1], row, row])


def test_the_first_bad_row_is_named_whatever_its_fault():
    n = np.ones((3, 30_000, 2))
    n[2, 7], n[2, 8] = 0, np.nan
    with pytest.raises(ValueError, match=r"no observations.*\(row \(2, 7\)\)"):
        eg.entropy(n)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        (5, "two classes"),
        ([], "two classes"),
        ([[1], [2]], "two classes"),
        ({"a": 1, "b": "2"}, "non-numeric"),
        ({"a": [1, 2], "b": [3, 4]}, "one count"),
        ({"a": {"x": 1}, "b": {"x": 2}}, "non-numeric"),
        ([{"a": 1, "b": 2}] * 2, "non-numeric"),
        (pd.Series(list("aab"), dtype="string"), "value_counts"),
        (pd.Series([1, 2, 2, 3], dtype="category"), "value_counts"),
        (pd.Series(list("aab"), dtype="category"), "value_counts"),
        (pd.Categorical([1, 2, 2]), "value_counts"),
        (pd.DataFrame({"a": [1, 2], "b": pd.Categorical([1, 2])}), "value_counts"),
        ([True, False], "non-numeric"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "masked"),
        ([[[9, 1], np.ma.array([3, 1], mask=[0, 1])]], "masked"),
        ([3, np.ma.masked], "masked"),
        ([[9, 1], [3, 1, 1]], "ragged"),
    ],
)
def test_what_is_not_a_vector_of_counts(counts, cause):
    with pytest.raises(ValueError, match=cause):
        eg.entropy(counts)


@pytest.mark.parametrize("scale", [0.1, 0.25])
def test_proportions_serve_only_where_n_does_not_matter(scale):
    p, model = np.array([9, 1, 0]) * scale, eg.Contamination(0.1)
    assert eg.entropy_gap(p, model) == approx(eg.entropy_gap([9, 1, 0], model), abs=1e-14)
    assert eg.equivalent_epsilon(p, 0.2) == approx(eg.equivalent_epsilon([9, 1, 0], 0.2))
    for use in (
        eg.IDM(),
        eg.ANPIM(),
        lambda n: eg.entropy_gap(n, eg.IDM()),
        lambda n: eg.equivalent_s(n, 0),
    ):
        with pytest.raises(ValueError, match="proportions"):
            use(p)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, "1", [1, -2], True])
def test_parameters_out_of_range(value):
    with pytest.raises(ValueError, match=r"\bs\b"):
        eg.IDM(value)
    with pytest.raises(ValueError, match="epsilon"):
        eg.Contamination(value)
    with pytest.raises(ValueError, match="base"):
        eg.entropy([9, 1], base=value)


def test_upper_and_lower_limits():
    with pytest.raises(ValueError, match="epsilon"):
        eg.Contamination(1.01)
    with pytest.raises(ValueError, match="base"):
        eg.entropy([9, 1], base=1)


def test_importing_loads_numpy_and_nothing_heavier():
    code = "import sys, epigap; print(*{'pandas', 'matplotlib', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("error", [TypeError("BFloat16"), RuntimeError("requires grad")])
def test_a_tensor_that_numpy_cannot_read_is_told_what_to_do(error):
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            raise error

    for use in (eg.entropy, eg.Hull, lambda x: eg.Intervals(x, x), eg.IDM):
        with pytest.raises(eg.InputError, match=r"x\.detach\(\)\.cpu\(\)"):
            use(Tensor())
