"""The notebook language_models: its Zipf tail, and its ways of counting."""

import ast
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import epigap as eg
from epigap.runner import notebooks

CELLS = notebooks.read(notebooks.find("language_models")).cells


@pytest.fixture
def page():
    """The notebook's imports and functions, with none of its experiments run."""
    tree = ast.parse("\n".join(cell.source for cell in CELLS if cell.cell_type == "code"))
    definitions = ast.Import | ast.ImportFrom | ast.FunctionDef
    tree.body = [node for node in tree.body if isinstance(node, definitions)]
    exec(compile(tree, "language_models", "exec"), names := {"METHODS": ["guess"]})
    return SimpleNamespace(**names)


@pytest.mark.parametrize(("m", "K"), [(1, 50_257), (3, 10), (20, 50_257), (100, 200_000)])
@pytest.mark.parametrize("exponent", [0, 0.5, 1, 1.3, 4])
def test_a_zipf_tail_recovers_a_zipf_law(page, m, K, exponent):
    p = eg.empirical(np.arange(1.0, K + 1) ** -exponent)
    found = page.estimates(p[None, :m], K)
    assert found["Zipf tail"].item() == pytest.approx(entropy(p), abs=1e-3)


def test_decisions_are_counted_as_by_hand(page):
    rows = pd.DataFrame(
        {
            "truth": [1, 2, 3, 4],
            "guess": [1, 1, 4, 2],
            "low": [0, 1, 2, 3.6],
            "high": [1.5, 2, 3.5, 5],
        }
    )
    # The cutoff is 2.5. The last guess is on its wrong side, and the third bracket spans it.
    assert list(page.judge(rows, page.flag)) == [25, 25]
    # Of six pairs, one is tied and one reversed. Two pairs of brackets overlap or touch.
    assert list(page.judge(rows, page.rank)) == pytest.approx([100 * 1.5 / 6, 100 * 2 / 6])


def test_unseen_tokens_need_not_be_written_out(page):
    samples = np.array([[3, 3, 3, 3, 3], [0, 0, 7, 7, 9], [1, 2, 3, 4, 5]])
    counts = [np.bincount(sample, minlength=40) for sample in samples]
    ends = page.from_samples(samples, 40)
    for name, model in eg.paper_models().items():
        assert ends[name][0] == pytest.approx(eg.min_entropy(model(counts)))
        assert ends[name][1] == pytest.approx(eg.max_entropy(model(counts)))
