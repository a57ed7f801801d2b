import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from tests import oracle
from tests.strategies import counts


@given(counts(most=10**7), st.sampled_from([0, 1e-6, 1, 2, 1e9]) | st.floats(0.001, 50))
def test_round_trips_and_equation_90(n, s):
    smallest = min(s, len(n) * max(n) - sum(n))
    gap = eg.entropy_gap(n, eg.IDM(s))
    assert eg.equivalent_s(n, gap) == approx(smallest, rel=1e-6, abs=0)
    assert eg.equivalent_epsilon(n, gap) == approx(smallest / (sum(n) + smallest), rel=1e-6, abs=0)


@given(counts(most=10**7))
def test_the_equivalent_s_gives_anpims_exact_gap(n):
    s = eg.equivalent_s(n, eg.entropy_gap(n, eg.ANPIM()))
    assert float(oracle.gap(n, eg.IDM(s))) == approx(
        float(oracle.gap(n, eg.ANPIM())), rel=1e-7, abs=1e-40
    )


def test_six_digits_at_ten_million_in_a_batch():
    n = [
        [7_000_000, 3_000_000],
        [9_999_999, 1],
        [10**7, 0],
        [5_000_010, 4_999_990],
        [5_000_001, 4_999_999],
    ]
    gaps = [float(oracle.gap(row, eg.IDM(1.5))) for row in n]
    assert eg.equivalent_s(n, gaps) == approx(1.5, rel=1e-7)
    assert eg.equivalent_s(n[-1], eg.entropy_gap(n[-1], eg.ANPIM())) == 2


def test_the_smallest_solution_is_returned():
    room = np.log(2) - eg.entropy([9, 1])
    assert eg.equivalent_epsilon([9, 1], room) == approx(4 / 9, abs=1e-12)
    assert eg.equivalent_parameter([9, 1], room, eg.Contamination, (0, 1)) == approx(
        4 / 9, abs=1e-6
    )
    assert eg.equivalent_s([5, 5], 0) == eg.equivalent_parameter([5, 5], 0, eg.IDM, (0, 9)) == 0


def test_gaps_broadcast_and_take_a_base():
    bits = [eg.entropy_gap([9, 1, 0], eg.IDM(s), base=2) for s in (1, 2, 3)]
    assert eg.equivalent_s([9, 1, 0], bits, base=2) == approx([1, 2, 3])
    assert eg.equivalent_parameter([9, 1, 0], bits, eg.IDM, (0, 5), base=2) == approx([1, 2, 3])


def general(n, gap):
    return eg.equivalent_parameter(n, gap, eg.Contamination, (0, 1))


@pytest.mark.parametrize("solve", [eg.equivalent_s, eg.equivalent_epsilon, general])
@pytest.mark.parametrize("gap", [0.4, -0.1, np.nan, np.inf])
def test_an_unattainable_gap_is_told_the_range(solve, gap):
    with pytest.raises(ValueError, match=r"attainable range is 0 to 0\.368064.*\(row 1\)"):
        solve([[9, 1], [9, 1]], [0.1, gap])


def test_a_family_may_fall():
    gap = eg.entropy_gap([9, 1], eg.Contamination(0.2))
    trust = eg.equivalent_parameter([9, 1], gap, lambda t: eg.Contamination(1 - t), (0, 1))
    assert trust == approx(0.8)


@pytest.mark.parametrize(
    ("family", "cause"),
    [(lambda t: eg.IDM(t * (4 - t)), "not monotone"), (lambda t: eg.IDM(int(t)), "jumps")],
)
def test_a_family_that_turns_or_jumps_is_refused(family, cause):
    with pytest.raises(ValueError, match=cause):
        eg.equivalent_parameter([9, 1], 0.1, family, (0, 3))


@pytest.mark.parametrize("s", [0.01, 1.713829, 9.9])
def test_a_smooth_family_is_solved_to_eleven_digits(s):
    n = [25, 5, 0, 0]
    found = eg.equivalent_parameter(n, eg.entropy_gap(n, eg.IDM(s)), eg.IDM, (0, 10))
    assert found == approx(s, rel=1e-11)


def test_a_turn_inside_a_cell_of_the_grid_is_seen_by_the_search():
    def family(t):
        return eg.IDM(t + 5 * np.sin(np.pi * t) ** 2)  # IDM(t) at each point of the grid

    with pytest.raises(ValueError, match="not monotone"):
        eg.equivalent_parameter([90, 10], eg.entropy_gap([90, 10], eg.IDM(2.5)), family, (0, 16))
