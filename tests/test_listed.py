"""K as a number, mappings and sparse rows all mean the counts written out."""

from collections import Counter
from functools import partial

import mpmath
import numpy as np
import pytest
import scipy.sparse
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from epigap.data import gap_table
from tests import oracle, strategies

MODELS = list(eg.paper_models().values())


def leaning(n):
    """A model to which the order of the classes matters."""
    N, prior = n.sum(-1, keepdims=True), 1.0 + (np.arange(n.shape[-1]) % 3 == 0)
    return eg.Intervals(n / (N + 2), (n + prior) / (N + 1).clip(n + prior))


THRESHOLDS = {"entropy_threshold": 0.5, "gap_threshold": 0.2}
USES = [
    eg.entropy,
    eg.empirical,
    lambda n, **k: eg.equivalent_s(n, eg.entropy_gap(n, eg.ANPIM(), **k) / 2, **k),
    lambda n, **k: eg.equivalent_epsilon(n, eg.entropy_gap(n, eg.IDM(), **k) / 2, **k),
    lambda n, **k: np.equal(eg.diagnose(n, eg.IDM(), **THRESHOLDS, **k), "ambiguous") * 1.0,
    lambda n, **k: gap_table(n, base=2, **k).drop(columns=["label", "model"]).to_numpy(float),
]
USES += [
    lambda n, f=f, m=m, **k: f(n, m, **k)
    for f in (eg.entropy_gap, eg.normalized_gap)
    for m in [*MODELS, leaning]
]
samples = st.lists(st.integers(0, 4) | st.integers(0, 10**11), min_size=1, max_size=9).filter(any)


@given(samples, strategies.models, st.integers(1, 12) | st.integers(1, 10**15 - 9))
@example([1] * 3000, eg.ANPIM(), 1)
@example([1] * 3000, eg.IDM(1e-3), 1)
@example([2] * 3000 + [1] * 500, eg.ANPIM(), 2)
@example([3, 1], eg.Contamination(1), 10**12)
def test_the_gap_at_any_k_is_exact(n, model, more):
    exact = oracle.gap_with_k(n, model, k := len(n) + more)
    assert eg.entropy_gap(n, model, k=k) == approx(float(exact), abs=1e-12)
    share = exact / (mpmath.log(k) - oracle.entropy(n))
    assert eg.normalized_gap(n, model, k=k) == approx(float(share), abs=1e-12)


def test_the_oracle_with_k_is_the_oracle():
    for model in MODELS:
        assert (
            abs(oracle.gap_with_k([9, 1], model, 7) - oracle.gap([9, 1] + [0] * 5, model)) < 1e-40
        )


@pytest.mark.parametrize("k", [6, 7, 9, 12, 13, 300])
def test_k_adds_zeros(k):
    n = np.random.default_rng(k).integers(0, 4, (2, 40, 6)) + (np.arange(6) == 2)
    for use in USES:
        expected = use(np.pad(n, [(0, 0), (0, 0), (0, k - 6)]))
        assert use(n, k=k) == approx(expected, abs=1e-11, nan_ok=True)
    with eg.without_shortcuts():
        plain = eg.entropy_gap(n, eg.ANPIM(), k=k)
    assert eg.entropy_gap(n, eg.ANPIM(), k=k) == approx(plain, abs=1e-13)


def test_a_mapping_is_one_vector():
    for use in USES:
        assert use(Counter("abaa"), k=4) == approx(use([3, 1, 0, 0]), abs=1e-13)
        assert use({"only": 5}, k=2.0) == approx(use([5, 0]), abs=1e-13)


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array"])
def test_sparse_rows_are_a_batch(kind):
    rng = np.random.default_rng(0)
    n = rng.integers(1, 5, (60, 40)) * (rng.random((60, 40)) < rng.uniform(0, 1.2, (60, 1)))
    n[:, 7] += 1
    sparse = getattr(scipy.sparse, kind)(n)
    for use in USES:
        assert use(sparse) == approx(use(n), abs=1e-11)
        assert use(sparse, k=50) == approx(use(n, k=50), abs=1e-11)
    assert (sparse.toarray() == n).all()


def test_repeated_entries_add_up_and_are_left_alone():
    data = np.array([200, 100, 0, 5], np.uint8)
    sparse = scipy.sparse.csr_array((data, [2, 2, 1, 0], [0, 4]), (1, 4))
    assert eg.entropy_gap(sparse, eg.IDM()) == approx([eg.entropy_gap([5, 0, 300, 0], eg.IDM())])
    assert (sparse.data.tolist(), sparse.indices.tolist()) == ([200, 100, 0, 5], [2, 2, 1, 0])


def test_one_sparse_vector_gives_a_float_and_no_rows_give_none():
    for use in USES[:4]:
        assert np.shape(use(scipy.sparse.coo_array([9, 0, 1]))) == np.shape(use([9, 0, 1]))
        assert len(use(scipy.sparse.csr_array((0, 3)))) == 0


def test_sparse_rows_too_wide_to_write_out():
    K = 10**12
    sparse = scipy.sparse.csr_array(([25, 5, 7], [3, K - 1, 8], [0, 2, 3]), (2, K))
    gaps = eg.entropy_gap(sparse, eg.ANPIM())
    assert gaps == approx([float(oracle.gap_with_k(n, eg.ANPIM(), K)) for n in ([25, 5], [7])])
    assert gap_table(sparse).query("model == 'A-NPI-M'").gap.tolist() == gaps.tolist()
    s, epsilon = eg.equivalent_s(sparse, gaps), eg.equivalent_epsilon(sparse, gaps)
    assert float(oracle.gap_with_k([25, 5], eg.IDM(s[0]), K)) == approx(gaps[0], abs=1e-12)
    assert epsilon == approx(s / (s + np.array([30, 7])))
    assert eg.equivalent_parameter(sparse, gaps, eg.IDM, (0, 9)) == approx(s)
    with pytest.raises(eg.InputError, match="every class written out"):
        eg.entropy_gap(sparse, leaning)


@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "negative"), (np.nan, "NaN"), (0, "no obs"), (0.5, "whole")]
)
@pytest.mark.filterwarnings("ignore:the listed values sum to")
def test_a_bad_row_is_named_at_any_k(value, cause):
    n = np.array([[1, 2], [0, value], [value, 0]])
    for counts in (n, scipy.sparse.csr_array(n)):
        with pytest.raises(eg.InputError, match=rf"{cause}.*\(row 1\)"):
            eg.entropy_gap(counts, eg.IDM(), k=10**12)


@pytest.mark.parametrize("k", [2, 1, 0, 4.5, "4", True, np.nan, [4, 5], 10**16])
def test_a_bad_k(k):
    for use in USES:
        with pytest.raises(eg.InputError, match=r"\b[kK]\b"):
            use([9, 1, 0], k=k)


def test_a_credal_set_takes_no_other_k():
    with pytest.raises(eg.InputError, match="k is for counts"):
        eg.entropy_gap(eg.Hull([[0.5, 0.5]]), k=3)


def test_a_table_in_bits_of_samples_of_their_own():
    table = gap_table([Counter("aab"), [4], {"x": 1, "y": 1, "z": 2}], k=4, base=2)
    assert table.K.tolist() == [4] * 9
    assert table.entropy[6] == approx(1.5)
    assert table.gap[3] == approx(float(oracle.gap([4, 0, 0, 0], eg.IDM()) / mpmath.log(2)))
    assert table.normalized_gap[3] == approx(table.gap[3] / 2)


def test_an_empty_mapping_has_no_observations():
    with pytest.raises(eg.InputError, match="no observations"):
        eg.entropy(Counter(), k=5)


def test_the_first_bad_sparse_row_is_named_though_shorter_rows_go_first():
    n = scipy.sparse.csr_array([[1, 1, 1], [1, 2, -1], [-1, 0, 0]])
    with pytest.raises(eg.InputError, match=r"negative \(row 1\)"):
        eg.entropy(n)


@pytest.mark.parametrize(
    ("top", "k"),
    [
        ([0.3, 0.1], None),
        ([0.3, 0.1], 1000),
        ([[0.6, 0.4, 0], [0.3, 0.1, 0]], None),
        (scipy.sparse.csr_array([[0, 0.3, 0, 0.1]]), None),
    ],
)
def test_part_of_a_distribution_is_refused(top, k):
    model = eg.Contamination()
    with_model = [eg.entropy_gap, eg.normalized_gap, partial(eg.diagnose, **THRESHOLDS)]
    for use in [eg.entropy, model, *(partial(function, model=model) for function in with_model)]:
        with pytest.raises(eg.InputError, match=r"divide them by their sum.*entropy_from_top"):
            use(top, k=k)
    assert eg.entropy(eg.empirical([0.3, 0.1])) == pytest.approx(eg.entropy([3, 1]))
    assert eg.entropy([0.33333, 0.33333, 0.33333]) == pytest.approx(np.log(3))
