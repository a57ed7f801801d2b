"""The caution study against dense vectors, and against every possible sample."""

from importlib.resources import files

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import epigap as eg
from epigap.studies import caution_study, read_population, word_counts, zipf
from epigap.studies.caution import CHOSEN, FLOORED, scores
from epigap.studies.populations import draws
from tests.helpers import ROOT


@settings(max_examples=30)
@given(st.lists(st.integers(0, 9), min_size=2, max_size=12).filter(any), st.integers(2, 30))
def test_scores_match_dense_vectors(weights, N):
    p, models = eg.empirical(weights), eg.paper_models(2, 0.3)
    drawn = np.random.default_rng(N).choice(len(p), N, p=p)
    n, found = np.bincount(drawn, minlength=len(p)), scores(p, drawn, models)
    s = eg.choose_s(n)
    models |= {CHOSEN: eg.IDM(s), FLOORED: eg.IDM(max(s, 1))}
    dense = {name: eg.max_entropy_distribution(model(n)) for name, model in models.items()}
    for name, q in (dense | {"Laplace": (n + 1) / (n + 1).sum()}).items():
        loss = stats.entropy(p) + stats.entropy(p, q)
        assert found[name][:2] == pytest.approx((stats.entropy(q), loss), abs=1e-9)
    assert found[CHOSEN][2] == pytest.approx(s)


@pytest.mark.parametrize(("rest", "infinite"), [(1e-30, True), (0, False)])
def test_a_loss_is_infinite_exactly_when_a_possible_class_gets_nothing(rest, infinite):
    _, loss, _ = scores(np.array([0.7, 0.2, 0.1, rest]), np.arange(3), {"p̂": eg.IDM(0)})["p̂"]
    assert np.isinf(loss) == infinite


def test_the_summary_against_every_sample_of_a_coin():
    p, N, samples = np.array([0.8, 0.2]), 5, 150
    study = caution_study({"coin": p}, sizes=[N], samples=samples).loc["coin", N]
    n = np.array([[heads, N - heads] for heads in range(N + 1)])
    chance = stats.binom.pmf(n[:, 0], N, p[0])
    q = eg.max_entropy_distribution(eg.ANPIM()(n))
    loss, promise, row = -np.log(q) @ p, stats.entropy(q, axis=1), study.loc["A-NPI-M"]
    exact = {"loss": loss, "promise": promise, "kept": loss <= promise + 1e-12}
    exact |= {"excess": loss - promise, "regret": loss - stats.entropy(p)}
    for column, values in exact.items():
        error = np.sqrt(chance @ (values - chance @ values) ** 2 / samples)
        assert abs(row[column] - chance @ values) < 4 * error
        if f"{column} error" in row:
            assert row[f"{column} error"] == pytest.approx(error, rel=0.3)
    # When only one side came up, the chosen s is 0 and the other side gets nothing.
    assert study.infinite[CHOSEN] == pytest.approx(chance[0] + chance[-1], abs=0.1)
    assert study.loss[CHOSEN] == np.inf
    assert np.isfinite(study.regret[CHOSEN])
    assert study.kept[CHOSEN] + study.infinite[CHOSEN] <= 1
    assert study.infinite[FLOORED] == 0


def test_a_method_that_is_always_infinite_has_no_regret():
    study = caution_study({"flat": zipf(10**5, 0)}, sizes=[3], samples=3)
    row = study.loc["flat", 3, "Good-Turing, simple"]
    assert (row.infinite, row.loss, row.kept) == (1, np.inf, 0)
    assert np.isnan(row.regret)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"sizes": []}, "sizes"),
        ({"sizes": [1]}, "each size"),
        ({"sizes": [2.5]}, "whole"),
        ({"sizes": [10**9]}, "20,000,000"),
        ({"samples": 0}, "samples"),
        ({"s": -1}, "s must"),
        ({"populations": [3, 1]}, "map names"),
        ({"populations": {"mine": [[3, 1]]}}, "one vector"),
        ({"populations": {"mine": [3, -1]}}, "negative"),
    ],
)
def test_bad_input_is_named(bad, cause):
    with pytest.raises(eg.InputError, match=cause):
        caution_study(**{"populations": {"mine": [3, 1]}} | bad)


def test_draws_follow_the_population():
    p = np.array([0, 0.5, 0, 0.3, 0.2, 0])
    n = sum(np.bincount(x, minlength=6) for x in draws(p, 500, 20, np.random.default_rng(0)))
    assert not n[p == 0].any()
    assert stats.chisquare(n[p > 0], 10_000 * p[p > 0]).pvalue > 0.001


def test_word_counts_against_the_text():
    text = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text(encoding="utf-8")
    counts = sorted(map(int, text.split()[1::2]), reverse=True)
    assert len(counts) == 82_834
    assert word_counts().tolist() == counts
    assert word_counts(1000).tolist() == counts[:1000]
    for K in (-1, 1, 2.5, 10**5):
        with pytest.raises(eg.InputError, match="number of words"):
            word_counts(K)


def test_a_population_read_with_k_has_k_classes(tmp_path, capsys):
    file = tmp_path / "mine.csv"
    file.write_text("site,cat,dog\nnorth,5,1\nsouth,4,2\n", encoding="utf-8")
    population = read_population(file, k=1000, unobserved=["emu"])
    assert "K = 1000" in capsys.readouterr().err
    assert population.tolist() == [9, 3] + [0] * 998
    assert set(caution_study({"mine": population}, sizes=[5], samples=2, n_jobs=1).K) == {1000}
    assert read_population(file, k="").tolist() == [9, 3]
    for k, cause in [(10**12, "at most"), (2.5, "whole")]:
        with pytest.raises(eg.InputError, match=cause):
            read_population(file, k=k)


@pytest.mark.parametrize("name", ["caution", "many_classes"])
def test_a_notebook_takes_a_users_file_for_its_population(name, tmp_path):
    (file := tmp_path / "mine.csv").write_text("word,times\ncat,25\nCat,5\nemu,0\n")
    cells = nbformat.read(ROOT / f"notebooks/studies/{name}.ipynb", 4).cells
    parameters, imports, *rest = (cell.source for cell in cells if cell.cell_type == "code")
    exec(f"{parameters}\n{imports}", namespace := {})
    namespace |= {"file": str(file), "class_column": "word", "count_column": "times"}
    namespace |= {"read_options": {"exact_labels": True}, "show_table": lambda *_, **__: None}
    exec(next(source for source in rest if source.startswith("if file:")), namespace)
    assert namespace["populations"]["yours"].tolist() == [25, 5, 0]
