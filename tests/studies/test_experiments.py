from itertools import permutations, product
from math import log

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

import epigap as eg
from epigap import studies
from epigap.studies.error_flags import suspicion
from epigap.studies.many_classes import chao_shen, miller_madow
from epigap.studies.protocol import splits, with_noise
from epigap.studies.statistics import auroc, errors_among_lowest

DATA = studies.load_datasets(["iris"])
ONE_MODEL = {"IDM": eg.IDM()}


def test_auroc_with_ties_is_scikit_learns():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 5, 300)
    wrong = rng.random(300) < score / 8
    assert auroc(score, wrong) == pytest.approx(roc_auc_score(wrong, score))


def test_risk_is_the_mean_over_every_order_of_the_ties():
    score, wrong = np.array([2, 1, 2, 2, 3, 1]), np.array([1, 0, 0, 1, 1, 1])
    orders = [list(p) for p in permutations(range(6)) if (np.diff(score[list(p)]) >= 0).all()]
    expected = np.mean([wrong[order].cumsum() for order in orders], 0)
    np.testing.assert_allclose(errors_among_lowest(score, wrong, np.arange(1, 7)), expected)


def test_wilcoxon_and_holm_against_every_choice_of_signs():
    lead = np.array([1, -2, 3, 4, 5, 6, 7])
    sums = np.array(list(product([0, 1], repeat=7))) @ abs(lead)
    p = 2 * np.mean(sums <= 2)
    table = pd.DataFrame({"a": [*lead, 0], "b": 0, "c": 0})
    first, second = studies.compare(table, [("a", "b"), ("b", "c")]).to_dict("records")
    assert (first["wins"], first["ties"], first["losses"]) == (6, 1, 1)
    assert (first["Holm p"], second["Holm p"]) == pytest.approx((2 * p, 1))


def test_ties_stay_ties_and_holes_are_filled():
    counts = np.array([*permutations([7, 3, 1, 0]), [1, 1, 1, 0], [2, 2, 2, 2], [0, 0, 0, 0]])
    scores = suspicion(counts, eg.paper_models())
    assert len(scores[:24].drop_duplicates()) == 1
    assert scores["IDM H*"][24] == scores["IDM H*"][25]  # both reach log K
    assert scores["IDM normalised gap"][25] == 1
    assert (scores.iloc[-1] > scores[:-1].max()).all()


def test_folds_are_disjoint_and_stratified_and_noise_is_exact():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 48, 2])
    parts = list(splits(y, 5, rng))
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(100))
    for train, test in parts:
        assert sorted([*train, *test]) == list(range(100))
        assert (y[test] == 0).sum() == 10
    assert (with_noise(y, 3, 0.3, rng) != y).sum() == 30


def test_noise_reaches_training_labels_only():
    y = np.arange(60) % 2
    easy = {"easy": (y[:, None], y)}
    trees = studies.noisy_tree_study(easy, noise=[0, 1], folds=2).accuracy.loc["easy"]
    assert (trees.loc[0] == 1).all()
    assert (trees.loc[1] == 0).all()
    flags = (
        studies.error_flag_study(easy, ONE_MODEL, noise=1, folds=2, repeats=1)
        .overview["error rate"]
        .loc["easy"]
    )
    assert (flags.loc["clean"] == 0).all()
    assert (flags.loc["noisy"] == 1).all()


def test_the_cells_and_the_risk_curves_account_for_every_error():
    study = studies.error_flag_study(DATA, ONE_MODEL, repeats=1, folds=2)
    errors = study.overview["error rate"].xs("pruned tree", level="learner")
    cells = study.cells.xs(("pruned tree", "IDM"), level=["learner", "model"])
    totals = cells.groupby(["dataset", "setting"], sort=False).sum()
    np.testing.assert_allclose(totals, np.c_[np.ones(3), errors, errors])
    full = study.risk.xs(("pruned tree", 1.0), level=["learner", "coverage"])
    np.testing.assert_allclose(full.sub(errors, axis=0), 0, atol=1e-12)


def test_the_estimators_on_a_worked_example():
    n = np.array([2, 1, 1, 0])  # two singletons in four leave a coverage of a half
    assert miller_madow(n) == pytest.approx(1.5 * log(2) + 2 / 8)
    expected = sum(-p * log(p) / (1 - (1 - p) ** 4) for p in (1 / 4, 1 / 8, 1 / 8))
    assert chao_shen(n) == pytest.approx(expected)


def test_coverage_against_the_binomial_distribution():
    p, k = [0.8, 0.2], np.arange(21)
    counts, truth = np.c_[k, 20 - k], eg.entropy(p) + np.array([-1e-12, 1e-12])
    holds = (eg.entropy(counts) <= truth[1]) & (eg.max_entropy(eg.ANPIM()(counts)) >= truth[0])
    study = studies.many_classes_study({"coin": p}, ratios=[0.1], samples=1000)
    covers = study.covers["coin", 0.1, "A-NPI-M"]
    assert covers == pytest.approx(binom.pmf(k, 20, 0.8) @ holds, abs=0.05)  # 3 standard errors


def test_a_ratio_that_no_sample_can_have_is_not_reported():
    die = {"die": [1] * 6}
    study = studies.many_classes_study(die, ratios=[3, 6, 100], samples=2)
    assert study.N.groupby("K/N").first().to_dict() == {3: 2, 6: 1}
    with pytest.raises(ValueError, match="above K"):
        studies.many_classes_study(die, ratios=[100])


@pytest.mark.parametrize(
    "study",
    [
        lambda **run: studies.error_flag_study(DATA, ONE_MODEL, folds=2, repeats=1, **run).auroc,
        lambda **run: studies.noisy_tree_study(DATA, noise=[0.2], folds=2, max_rows=30, **run),
        lambda **run: studies.many_classes_study({"z": studies.zipf(50, 1)}, samples=2, **run),
        lambda **run: studies.caution_study(
            {"z": studies.zipf(50, 1)}, sizes=[10, 40], samples=3, **run
        ),
    ],
)
def test_the_seed_changes_the_numbers_and_n_jobs_does_not(study):
    once = study(seed=1, n_jobs=1)
    pd.testing.assert_frame_equal(once, study(seed=1, n_jobs=2), check_exact=True)
    assert not once.equals(study(seed=2, n_jobs=1))
