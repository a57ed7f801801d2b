"""The notebooks that take a user's own counts or ensemble."""

import re

import numpy as np
import pandas as pd
import pytest

import epigap as eg
from tests import test_screens

run = test_screens.run


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_the_values_of_a_mapping_are_the_counts(run, kind):
    text = run("your_counts", counts=kind({1: 25, 2: 5, 3: 2}), unobserved=[3, "elm"])
    assert re.search(rf"\(25, 5, 2, 0\) +IDM +32 +4 +{eg.entropy([25, 5, 2]):.6f}", text)


def test_one_class_seen_of_two(run):
    high = eg.entropy_interval([7, 0], k=2)[1]
    assert re.search(rf"\(7\) +0.000000 +0.000000 +{high:.6f}", run("your_counts", counts=[7], k=2))


def test_the_chosen_sample_has_its_interval_however_far_down_it_is(run, tmp_path):
    rows = [f"pond {i},{i % 7 + 1},{i * i % 11 + 20}" for i in range(50)]
    (file := tmp_path / "ponds.csv").write_text("\n".join(["site,oak,ash", *rows]))
    low, high = eg.entropy_interval([3, 20], k=2)
    text = run("your_counts", file=str(file), sample="pond 44", k=2)
    assert re.search(rf"pond 44 +{low:.6f} +\S+ +{high:.6f}", text)


def test_an_ensemble_with_more_members_than_rows_is_doubted(run, tmp_path):
    np.save(file := tmp_path / "stacked.npy", np.random.default_rng(0).dirichlet([1, 1], (3, 8)))
    with pytest.raises(eg.InputError, match="set axis to 0"):
        run("your_ensemble", file=file)
    assert "rows: 8   members: 3" in run("your_ensemble", file=file, axis=0)
    assert "rows: 3   members: 8" in run("your_ensemble", file=file, members=8)


def test_counts_without_a_k_get_all_but_an_interval(run):
    text = run("your_counts", counts=[9, 3, 0])
    assert re.search(r"No confidence interval: .*\bk\b", text)
    assert "<Figure your_sensitivity>" in text


def test_a_batch_gets_a_row_for_each_sample(run):
    text = run("your_counts", counts=[[9, 1], [5, 5]], unobserved=["elm"])
    assert re.search(rf"\(9, 1, 0\) +IDM +10 +3 +{eg.entropy([9, 1]):.6f}", text)
    assert re.search(rf"\(5, 5, 0\) +IDM +10 +3 +{np.log(2):.6f}", text)
