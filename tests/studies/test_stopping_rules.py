"""The rules that cut a credal tree back in study 2, tested on that notebook's own code."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine

import epigap as eg
from epigap.learn import CredalTreeClassifier
from epigap.runner import notebooks


@pytest.fixture(scope="module")
def notebook():
    cells = notebooks.read(notebooks.find("noisy_trees")).cells
    parameters, imports, *code = (cell.source for cell in cells if cell.cell_type == "code")
    variables = {}
    exec(parameters, variables)
    variables["datasets"] = ["iris"]
    rules = [cell for cell in code if cell.startswith(("RULES", "def tally", "def predictions"))]
    for source in [imports, *rules]:
        exec(source, variables)
    return variables


@pytest.mark.parametrize("model", [eg.IDM(1), eg.ANPIM()], ids=lambda model: model.name)
def test_the_splits_make_the_credal_tree_and_true_labels_cut_nothing(notebook, model):
    X, y = load_wine(return_X_y=True)
    y[::3] = np.random.default_rng(0).integers(3, size=len(y[::3]))
    grown, clean_bar, searched, both = notebook["predictions"](
        X[::2], y[::2], y[::2], X[1::2], model, 3
    )
    assert list(grown) == list(CredalTreeClassifier(model).fit(X[::2], y[::2]).predict(X[1::2]))
    assert list(clean_bar) == list(grown) != list(searched) == list(both)


def test_each_rule_answers_only_to_its_own_cause(notebook):
    noisy, pure, model = np.array([[12, 8], [8, 12]]), np.array([[20, 0], [20, 0]]), eg.IDM(1)
    G = stats.chi2_contingency(noisy, correction=False, lambda_="log-likelihood").statistic
    assert -notebook["excess"](noisy, model)[0] == pytest.approx(G)
    one_split, many = np.repeat([[0], [1]], 20, axis=0), np.arange(40)[:, None]
    passed = notebook["rules_passed"]
    assert passed(one_split, noisy, noisy, model).tolist() == [True, True, True, True]
    assert passed(one_split, noisy, pure, model).tolist() == [True, False, True, False]
    assert passed(many, noisy, noisy, model).tolist() == [True, True, False, False]
