"""What a test cell tells a student."""

import numpy as np
import pytest
from scipy import optimize, stats

import epigap as eg
from epigap.classroom import call_without, expect


@pytest.mark.parametrize(
    ("banned", "answer"),
    [
        ("epigap", lambda: eg.entropy([9, 1])),
        ("epigap", eg.Hull([[0.5, 0.5]]).envelope),
        ("scipy.stats", lambda: optimize.brentq(lambda x: stats.gmean(x) - 2, 1, 3)),
    ],
)
def test_a_banned_call_is_caught_however_it_is_reached(banned, answer):
    with pytest.raises(AssertionError, match=rf"your code calls {banned}\.$"):
        call_without(banned, answer)
    assert call_without("pandas", answer) is not None


def test_an_import_is_not_a_call(tmp_path, monkeypatch):
    (tmp_path / "banned_tool.py").write_text("def double(x):\n    return 2 * x\n\ndouble(1)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(AssertionError, match="calls banned_tool"):
        call_without("banned_tool", lambda: __import__("banned_tool").double(1))
    (tmp_path / "unused_tool.py").write_text("(lambda: 1)()")
    monkeypatch.syspath_prepend(tmp_path)
    assert call_without("unused_tool", __import__, "unused_tool").__name__ == "unused_tool"


@pytest.mark.parametrize("value", [[1, np.nan], np.nan, {"a": np.array([np.nan])}, object()])
def test_an_untouched_input_gets_no_remark(value, capsys):
    expect(lambda x: 0, lambda x: 0, [(value,)])
    assert capsys.readouterr().out == "✓ <lambda> passes\n"


def test_a_changed_input_gets_a_remark(capsys):
    expect(lambda x: np.nan_to_num(x, copy=False), np.nan_to_num, [([1, np.nan],)])
    assert "changes its input" in capsys.readouterr().out


def test_a_nan_that_is_expected_is_not_blamed():
    with pytest.raises(AssertionError, match="which is not right"):
        expect(lambda x: 2 * x, lambda x: x, [([1, np.nan],)])
