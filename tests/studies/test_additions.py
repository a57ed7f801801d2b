"""A user's copy of a built-in score or learner must get the built-in one's numbers."""

from dataclasses import dataclass

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import epigap as eg
from epigap.studies import error_flag_study, noisy_tree_study, unseen_class_study

DATA = {"iris": load_iris(return_X_y=True)}


def error_flags(**added):
    return error_flag_study(DATA, {"IDM": eg.IDM()}, folds=2, repeats=1, **added)


def unseen_classes(**added):
    return unseen_class_study(DATA, trees=3, networks=2, held_out=1, folds=2, **added)


def test_study_1_treats_additions_as_its_own():
    tree = DecisionTreeClassifier(criterion="entropy", ccp_alpha=0.02)
    study = error_flags(scores={"my H": eg.entropy}, learners={"my tree": tree})
    for table in study:
        assert_frame_equal(table.xs("my tree", level=2), table.xs("pruned tree", level=2))
    assert study.auroc["my H"].equals(study.auroc["H"])
    assert study.risk["my H"].equals(study.risk["H"])
    assert "my H" in set(study.tests("clean", "my tree")["this"])
    assert_frame_equal(
        study.auroc.drop(columns="my H").drop("my tree", level=2), error_flags().auroc
    )
    assert tree.random_state is None
    assert not hasattr(tree, "tree_")


def test_study_5_treats_additions_as_its_own():
    learners = {"my forest": RandomForestClassifier(3), "list": [ExtraTreeClassifier()] * 4}
    study = unseen_classes(scores={"my gap": eg.entropy_gap}, learners=learners)
    assert_frame_equal(study.auroc.xs("my forest", level=1), study.auroc.xs("forest", level=1))
    assert study.auroc["my gap"].equals(study.auroc["hull gap"])
    assert study.growth["my gap"].equals(study.growth["hull gap"])
    assert "my gap" in set(study.tests("new class", "list")["this"])
    assert study.rows.query("learner == 'list'").voted.max() == 2  # each member has its own seed
    ours = study.auroc.drop(columns="my gap").drop(list(learners), level=1)
    assert_frame_equal(ours, unseen_classes().auroc)


@pytest.mark.parametrize("study", [error_flags, unseen_classes])
@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ({"scores": [eg.entropy]}, "by name"),
        ({"scores": {"H": eg.entropy}}, "already uses the name 'H'"),
        ({"scores": {"mine": lambda _: 1.0}}, "'mine' must return one number"),
        ({"learners": {"mine": LogisticRegression(max_iter=999)}}, "LogisticRegression has no"),
    ],
)
def test_a_bad_addition_is_named(study, added, cause):
    with pytest.raises(eg.InputError, match=cause):
        study(**added)


def test_study_1_refuses_nan_and_ensembles():
    with pytest.raises(eg.InputError, match="NaN"):
        error_flags(scores={"mine": lambda counts: np.full(len(counts), np.nan)})
    with pytest.raises(eg.InputError, match="is an ensemble"):
        error_flags(learners={"mine": RandomForestClassifier(2)})


@dataclass
class Mine:  # not hashable
    s: float

    def __call__(self, counts):
        return eg.IDM(self.s)(counts)


def test_study_2_treats_a_model_as_its_own():
    models = {"ours": eg.IDM(2), "mine": Mine(2)}
    table = noisy_tree_study(DATA, models=models, noise=[0.2], folds=2, s_values=[1])
    rows = table.loc["iris", 0.2]
    assert rows.loc["mine"].equals(rows.loc["ours"])
    assert rows.loc["mine, pruned"].equals(rows.loc["ours, pruned"])
    assert rows.leaves["mine"] < rows.leaves["CART"]
    with pytest.raises(eg.InputError, match="name of one"):
        noisy_tree_study(DATA, models={"CART": Mine(2)})
