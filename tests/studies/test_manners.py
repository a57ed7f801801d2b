"""Whose fault an error is, and what a missing extra says."""

import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from epigap import InputError, studies
from epigap.errors import MissingExtra
from epigap.learn import CredalTreeClassifier, class_counts
from tests.helpers import ROOT

X, y = np.arange(40.0)[:, None], np.arange(40) % 2
BAD = [(X * np.nan, y), (X[1:], y), (X, y + 0.5), (X.ravel(), y), (X * 1e300, y), (X,), X]
BAD += [([["a"]] * 40, y), (sparse.csr_array(X), y), (X, np.array([1, "a"] * 20, object))]
LEARNERS = [
    CredalTreeClassifier,
    DecisionTreeClassifier,
    KNeighborsClassifier,
    RadiusNeighborsClassifier,
]


@pytest.mark.parametrize("study", [studies.error_flag_study, studies.noisy_tree_study])
def test_bad_input_to_a_study_is_named(study):
    for pair in BAD:
        with pytest.raises(InputError, match="mine"):
            study({"mine": pair})
    for name, value in [("folds", 2.5), ("n_jobs", 0)]:
        with pytest.raises(InputError, match=name):
            study({"mine": (X, y)}, **{name: value})


@pytest.mark.parametrize("learner", LEARNERS)
def test_bad_input_to_class_counts_is_named(learner):
    with pytest.raises(InputError, match="not fitted") as caught:
        class_counts(learner(), X)
    assert isinstance(caught.value, NotFittedError)
    for rows in ([[1, 2]], [["a"]], [], 3):
        with pytest.raises(InputError):
            class_counts(learner().fit(X, y), rows)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those are other tests' litter
@pytest.mark.parametrize("form", [list, sparse.coo_array, lambda x: pd.DataFrame(x, columns=["a"])])
def test_an_empty_neighbourhood_in_any_form_of_table(form):
    ball = RadiusNeighborsClassifier(1.5).fit(form(X), y)
    assert class_counts(ball, form(np.array([[99.0], [5]]))).tolist() == [[0, 0], [2, 1]]


def test_auroc_takes_noughts_and_ones():
    assert studies.auroc([1, 2, 2, 3], np.array([0, 0, 1, 1])) == 0.875
    with pytest.raises(InputError, match="True or False"):
        studies.auroc([1, 2], [0, 2])


@pytest.mark.parametrize(
    ("notebook", "module", "extra"),
    [
        ("studies/error_flags", "sklearn", "learn"),
        ("studies/unseen_classes", "sklearn", "studies"),
        ("explore/explorer", "ipywidgets", "lab"),
    ],
)
def test_a_notebook_says_which_extra_it_needs(notebook, module, extra, monkeypatch):
    for name in list(sys.modules):
        if name.startswith((module, "epigap.learn", "epigap.studies", "epigap.notebook.explorer")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delattr(sys.modules["epigap"], "studies")
    cells = nbformat.read(ROOT / f"notebooks/{notebook}.ipynb", 4).cells
    with pytest.raises(MissingExtra, match=rf"pip install .*\[{extra}\]"):
        exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
