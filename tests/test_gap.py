import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from tests import oracle
from tests.strategies import counts, epsilons, models, s_values

EXTREMES = [eg.IDM(s) for s in (0, 1, 2, 1e6, 1e300)] + [eg.ANPIM()]
EXTREMES += [eg.Contamination(e) for e in (0, 1e-9, 0.1, 1)]


def disguised(model):
    """The same intervals from a plain function, which takes the general path."""
    return lambda n: model(n)


plain_gap = eg.without_shortcuts()(eg.entropy_gap)  # H* − H as written, with nothing clipped


@given(counts(), models)
def test_every_path_matches_the_oracle(n, model):
    expected = approx(float(oracle.gap(n, model)), abs=1e-12)
    assert eg.entropy_gap(n, model) == expected
    assert eg.entropy_gap(n, disguised(model)) == expected
    assert plain_gap(n, model) == expected


@pytest.mark.parametrize("model", EXTREMES, ids=repr)
@pytest.mark.parametrize(
    ("K", "N"), [(2, 1), (100, 10**6), (3000, 1), (3000, 2000), (1500, 10**12)]
)
def test_many_classes_match_the_oracle(K, N, model):
    rng = np.random.default_rng(K)
    n = rng.multinomial(N, rng.dirichlet(np.full(K, 0.3)))
    expected = approx(float(oracle.gap(n, model)), abs=1e-12)
    assert eg.entropy_gap(n, model) == expected
    assert eg.entropy_gap(n, disguised(model)) == expected
    assert plain_gap(n, model) == expected


@pytest.mark.parametrize("model", [eg.IDM(2), eg.Contamination(0.1), eg.ANPIM()], ids=repr)
def test_a_million_classes(model):
    # Repeating each class m times, with m times the s, adds log m to both H and H*.
    n, m = [0, 0, 1, 1, 2, 3, 5, 8, 40, 900], 10**5
    scaled = eg.IDM(model.s * m) if isinstance(model, eg.IDM) else model
    many = np.random.default_rng(0).permutation(np.repeat(n, m))
    for path in (scaled, disguised(scaled)):
        assert eg.entropy_gap(many, path) == approx(float(oracle.gap(n, model)), abs=1e-9)


@pytest.mark.parametrize("model", [eg.IDM(1), eg.Contamination(1e-9), eg.ANPIM()], ids=repr)
@pytest.mark.parametrize("n", [[7 * 10**11, 2 * 10**11, 10**11], [5_000_010, 4_999_990]])
def test_a_tiny_gap_keeps_its_digits(n, model):
    gap, room = oracle.gap(n, model), oracle.gap(n, eg.Contamination(1))
    assert eg.entropy_gap(n, model) == approx(float(gap), rel=1e-8, abs=0)
    assert eg.normalized_gap(n, model) == approx(float(gap / room), rel=1e-8, abs=0)


@given(
    st.sampled_from([20, 200, 10**4, 2 * 10**11]),
    st.lists(st.integers(0, 4), min_size=2, max_size=6).filter(lambda steps: len(set(steps)) > 1),
    st.sampled_from([eg.IDM(0.3), eg.IDM(2), eg.Contamination(1e-13), eg.ANPIM()]),
)
@example(2 * 10**11 + 1, [0, 0, 0, 0, 1], eg.ANPIM())
def test_nearly_uniform_counts_keep_the_digits_of_the_normalised_gap(base, steps, model):
    n = [base + step for step in steps]
    gap, room = oracle.gap(n, model), oracle.gap(n, eg.Contamination(1))
    assert eg.entropy_gap(n, model) == approx(float(gap), rel=1e-11, abs=0)
    assert eg.normalized_gap(n, model) == approx(float(gap / room), abs=1e-12)
    # A user's bounds are themselves rounded, by up to 1e-4 of these counts' distance from uniform.
    assert eg.normalized_gap(n, disguised(model)) == approx(float(gap / room), abs=base * 1e-14)


@given(counts(), models, st.randoms())
def test_class_order_does_not_matter(n, model, random):
    assert eg.entropy_gap(random.sample(n, len(n)), model) == approx(
        eg.entropy_gap(n, model), abs=1e-14
    )


@given(counts(), models)
def test_proposition_1_and_its_kin_the_sets_are_reachable_and_hold_p_hat(n, model):
    assert model(n).is_reachable()
    assert model(n).contains(eg.empirical(n))


@given(counts(), models)
def test_propositions_2_and_5_bound_the_gap(n, model):
    assert -1e-14 <= plain_gap(n, model) <= np.log(len(n)) - eg.entropy(n) + 1e-14
    for path in (model, disguised(model)):
        assert 0 <= eg.entropy_gap(n, path) <= np.log(len(n)) - eg.entropy(n) + 1e-14


@given(counts())
def test_proposition_3_a_precise_model_has_no_gap(n):
    def precise(n):
        return eg.Intervals(eg.empirical(n), eg.empirical(n))

    assert [eg.entropy_gap(n, m) for m in (precise, eg.IDM(0), eg.Contamination(0))] == [0, 0, 0]


@given(counts(most=1000), models, models)
def test_proposition_4_a_larger_set_has_no_smaller_gap(n, a, b):
    def hull(n):
        return eg.Intervals(np.minimum(a(n).lower, b(n).lower), np.maximum(a(n).upper, b(n).upper))

    assert a(n).is_subset_of(hull(n))
    assert eg.entropy_gap(n, a) <= eg.entropy_gap(n, hull) + 1e-13


@given(st.integers(1, 10**9), st.integers(2, 300), models)
def test_corollary_1_uniform_counts_have_no_gap(each, K, model):
    assert plain_gap([each] * K, model) == approx(0, abs=1e-13)
    for path in (model, disguised(model)):
        assert eg.entropy_gap([each] * K, path) == 0
        assert np.isnan(eg.normalized_gap([each] * K, path))


@given(counts(most=200, classes=4), st.data())
def test_proposition_6_the_gap_is_zero_just_when_p_hat_is_the_maximiser(n, data):
    p = eg.empirical(n)
    sides = st.lists(st.sampled_from([0, 0.1]), min_size=len(n), max_size=len(n))
    bounds = eg.Intervals((p - data.draw(sides)).clip(0), (p + data.draw(sides)).clip(0, 1))
    unmoved = np.allclose(eg.max_entropy_distribution(bounds), p, rtol=0, atol=1e-12)
    assert (eg.entropy_gap(n, lambda n: bounds) < 1e-13) == unmoved


@given(counts(), s_values, s_values, epsilons, epsilons)
def test_equations_64_and_71_the_gap_rises_with_the_parameter(n, s1, s2, e1, e2):
    for family, pair in ((eg.IDM, (s1, s2)), (eg.Contamination, (e1, e2))):
        assert eg.entropy_gap(n, family(min(pair))) <= eg.entropy_gap(n, family(max(pair))) + 1e-14


@given(counts())
def test_equation_75_the_vacuous_model_takes_all_the_room(n):
    assert eg.entropy_gap(n, eg.Contamination(1)) == approx(
        np.log(len(n)) - eg.entropy(n), abs=1e-14
    )


@given(counts(), s_values)
def test_equations_85_to_89_the_idm_is_a_contamination_model(n, s):
    idm, twin = eg.IDM(s), eg.Contamination(s / (sum(n) + s))
    assert idm(n).lower == approx(twin(n).lower, abs=1e-15)
    assert idm(n).upper == approx(twin(n).upper, abs=1e-15)
    assert eg.entropy_gap(n, idm) == approx(eg.entropy_gap(n, twin), abs=1e-13)


def test_a_subclass_is_judged_by_its_own_intervals():
    class Doubled(eg.IDM):
        def __call__(self, counts):
            return eg.IDM(2 * self.s)(counts)

    assert eg.entropy_gap([9, 1], Doubled(1)) == approx(eg.entropy_gap([9, 1], eg.IDM(2)))


def test_a_model_must_contain_p_hat():
    def balanced(n):
        return eg.Intervals(np.full(n.shape, 0.4), np.full(n.shape, 0.6))

    with pytest.raises(ValueError, match=r"does not contain.*\(row 1\)"):
        eg.entropy_gap([[5, 5], [9, 1]], balanced)


def test_a_model_that_mixes_rows_is_caught():
    def pooled(n):
        return eg.Contamination(1 / n.sum())(n)

    with pytest.raises(ValueError, match="last axis"):
        eg.entropy_gap([[5, 3], [9, 1]], pooled)


@pytest.mark.parametrize("model", [eg.IDM, "IDM", lambda n: (n, n)])
def test_what_is_not_a_model_is_refused(model):
    with pytest.raises(ValueError, match="a model"):
        eg.entropy_gap([9, 1], model)


def test_diagnosis_gives_table_4s_four_readings():
    cases = [[90, 10, 0], [9, 1, 0], [40, 35, 25], [3, 2, 0]]
    found = eg.diagnose(cases, eg.IDM(), entropy_threshold=0.5, gap_threshold=0.1)
    assert tuple(found) == eg.READINGS
    in_bits = eg.diagnose(cases[0], eg.IDM(), entropy_threshold=0.4, gap_threshold=0.07, base=2)
    assert in_bits == "ambiguous and cautious"


@pytest.mark.parametrize("gap", [eg.entropy_gap, eg.normalized_gap, plain_gap])
def test_the_idm_takes_an_s_for_each_row(gap):
    n = np.random.default_rng(0).integers(0, 4, (2, 3, 5)) + np.eye(5, dtype=int)[0] * 4
    s = eg.choose_s(n, k=9)
    one_by_one = [gap(n[row], eg.IDM(s[row]), k=9) for row in np.ndindex(2, 3)]
    assert gap(n, eg.IDM(s), k=9) == approx(np.reshape(one_by_one, (2, 3)), abs=1e-13)
    assert gap(n[0, 0], eg.IDM([1, 2])) == approx([gap(n[0, 0], eg.IDM(x)) for x in (1, 2)])
    with pytest.raises(eg.InputError, match="do not match"):
        gap(n, eg.IDM([1, 2]))
    with pytest.raises(eg.InputError, match=r"give it the shape \(3,\)"):
        gap(n[0], eg.IDM(s[0, :, None]))


def test_idms_are_equal_when_every_s_is():
    different = [eg.IDM(1), eg.IDM([1]), eg.IDM([1, 2]), eg.IDM([[1, 2]]), eg.Contamination(1)]
    assert len({*different, eg.IDM(1.0), eg.IDM([1.0, 2.0])}) == len(different)
    assert different.index(eg.IDM([1, 2])) == 2


@pytest.mark.parametrize("model", eg.paper_models().values())
def test_a_model_takes_k(model):
    assert model([9, 1], k=3).upper.tolist() == model([9, 1, 0]).upper.tolist()
