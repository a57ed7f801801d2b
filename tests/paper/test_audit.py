import re
from collections import Counter

import mpmath
import pytest

import epigap as eg
from epigap.paper import Printed
from epigap.paper.audit import judge
from epigap.paper.printed import agrees, printed_values
from epigap.paper.report import audit_rows
from tests import oracle

ROWS = printed_values()
COUNTS = [25, 5, 0, 0]


def status_of(row, value):
    return judge(row | {"computed": value, "by_definition": value})["status"]


def test_the_file_holds_each_printed_decimal_once():
    places = Counter(
        re.sub(r"Eq.*", "Eq.", row["location"]) for row in ROWS if "." in row["printed"]
    )
    assert places == {"Eq.": 152, "Table 2": 12, "Table 3": 45}
    assert len({(row["location"], row["quantity"]) for row in ROWS}) == len(ROWS)


def test_the_erratum_and_the_note_in_exact_arithmetic():
    (erratum,) = (row for row in ROWS if row["known"] == "erratum")
    target = oracle.gap(COUNTS, eg.ANPIM())
    s, half = float(erratum["corrected"]), 5e-7
    assert oracle.gap(COUNTS, eg.IDM(s - half)) < target < oracle.gap(COUNTS, eg.IDM(s + half))
    assert mpmath.nstr(oracle.gap(COUNTS, eg.IDM(1.54)), 6) == "0.206891"
    assert mpmath.nstr(oracle.gap(COUNTS, eg.Contamination(0.0323)), 6) == "0.150484"


def test_one_unit_in_the_last_printed_place_is_a_mismatch():
    for row in ROWS:
        expected = row["corrected"] or row["printed"]
        unit = 10.0 ** -len(expected.partition(".")[2]) if "." in expected else 1e-9
        assert status_of(row, float(expected)) == (row["known"] or "match")
        assert status_of(row, float(expected) + unit) == "mismatch"


def test_the_misprinted_value_itself_and_nan_are_mismatches():
    assert status_of(next(row for row in ROWS if row["corrected"]), 1.54) == "mismatch"
    assert not agrees(float("nan"), "0.5")


def test_a_value_left_out_fails_the_notebook():
    with pytest.raises(AssertionError, match="computed nothing"):
        Printed(6, counts=COUNTS, s=1.0).verdict()


def test_other_parameters_make_no_claim(capsys):
    paper = Printed(6, counts=COUNTS, s=2)
    paper.compare("6.1", {"H": 7.0})
    paper.verdict()
    shown = capsys.readouterr().out
    assert "nothing was compared" in shown
    assert "Eq." not in shown


def test_a_value_by_one_route_is_not_enough_for_the_report():
    row = next(row for row in ROWS if row["quantity"] == "IDM gap")
    row = row | {"computed": eg.entropy_gap(COUNTS, eg.IDM(1)), "status": "match"}
    rows = audit_rows([{"kind": "audit", "row": row}])
    assert Counter((row["status"], row["routes"]) for row in rows) == {
        ("mismatch", "definition fails"): 1,
        ("mismatch", "not computed"): len(ROWS) - 1,
    }


def test_values_that_are_already_computed_claim_no_second_route(capsys):
    paper = Printed(6, counts=COUNTS, s=1)
    paper.compare("6.1", {"H": eg.entropy(COUNTS)})
    with pytest.raises(AssertionError, match="computed nothing"):
        paper.verdict()
    shown = capsys.readouterr().out
    assert "1 match" in shown
    assert not re.search("routes|definition", shown)


@pytest.mark.parametrize(("divisors", "route"), [([0, 1], "shortcuts"), ([1, 0], "definition")])
def test_a_route_that_raises_is_named(divisors, route):
    divisor = iter(divisors)
    with pytest.raises(AssertionError, match=f"by the {route} .* raised ZeroDivisionError"):
        Printed(6, counts=COUNTS, s=1).audit("6.1", lambda: {"H": 1 / next(divisor)})
