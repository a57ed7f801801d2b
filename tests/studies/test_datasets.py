import numpy as np
import pytest

from epigap.studies import datasets, kmer_counts, load_datasets

CLEAN = "size,colour,kind\n1.5,red,cat\n4,blue,dog\n2,red,cat\n7,red,dog\n3,blue,dog\n9,red,cat\n"


def load(tmp_path, text, **options):
    (tmp_path / "pets.csv").write_text(text, encoding="utf-8")
    return load_datasets(file=str(tmp_path / "pets.csv"), **{"target": "kind"} | options)["pets"]


def test_the_catalogue_describes_what_loads():
    known = datasets.catalogue()
    for name, (X, y) in load_datasets().items():
        assert [*X.shape, len(set(y))] == known.loc[name, ["rows", "features", "classes"]].tolist()


def test_changed_data_is_refused(monkeypatch):
    altered = datasets.catalogue().assign(sha256="0")
    monkeypatch.setattr(datasets, "catalogue", lambda: altered)
    with pytest.raises(ValueError, match="iris differs"):
        load_datasets(["iris"])


def test_kmers_against_counting_strings():
    strands = ["".join(row) for row in datasets.keel_table("splice").to_numpy()[:, :-1]]
    words = [a + b for a in "ACGT" for b in "ACGT"]
    found = [strand[i : i + 2] for strand in strands for i in range(len(strand) - 1)]
    assert kmer_counts(2).tolist() == [found.count(word) for word in words]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        "My pets\n\n" + CLEAN.replace(",", "\t").replace("kind", "Kind") + "\n\n",
        "".join(f"{i * 7 or 'id'},{line}\n" for i, line in enumerate(CLEAN.split())),
    ],
)
def test_a_file_as_people_save_it(tmp_path, text):
    X, y = load(tmp_path, text)
    np.testing.assert_array_equal(X[:2], [[1.5, 0, 1], [4, 1, 0]])
    assert y.tolist() == [0, 1, 0, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN, {"target": ""}, "set target"),
        (CLEAN.replace("7,", "?,"), {}, "row 5.*size.*not a number"),
        (CLEAN.replace("7,red,dog", "7,red,Dog"), {}, "Dog.*exact_labels"),
        (CLEAN.replace("7,red,dog", "7,red,"), {}, "missing data"),
        (CLEAN.replace("7,red", "7,Red"), {}, "colour.*Red.*exact_labels"),
        (CLEAN.replace("1.5", '"1,500"'), {}, "row 2.*thousands"),
        (CLEAN.replace("1.5", "-1.500"), {}, "row 2.*thousands"),
        (CLEAN.replace("1.5", "1 500"), {}, "row 2.*thousands"),
        (CLEAN, {"ignore": ["size", "colour"]}, "no feature"),
        ("n,kind\n1,a\n2,a\n3,b\n4,b\n", {}, "identifier"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, text, **options)


def test_the_advice_settles_a_doubt(tmp_path, capsys):
    text = CLEAN.replace("1.5", "1.5000").replace("7,red", "7,Red")
    X, _ = load(tmp_path, text, exact_labels=True)
    np.testing.assert_array_equal(X[[0, 3]], [[1.5, 0, 0, 1], [7, 1, 0, 0]])
    assert "numbers from 'size'; categories from 'colour'" in capsys.readouterr().err


def test_three_decimals_are_not_taken_for_thousands(tmp_path):
    X, _ = load(tmp_path, CLEAN.replace("1.5", "1.125").replace("4,", "0.375,"))
    assert X[:, 0].tolist() == [1.125, 0.375, 2, 7, 3, 9]


def test_identifiers_with_rows_dropped_or_shuffled(tmp_path):
    def text(numbers):
        return "specimen,kind\n" + "".join(f"{n},{'ab'[i % 2]}\n" for i, n in enumerate(numbers))

    for numbers in (np.delete(np.arange(40), 7), np.random.default_rng(0).permutation(40)):
        with pytest.raises(ValueError, match="identifier"):
            load(tmp_path, text(numbers))
        assert len(load(tmp_path, text(numbers), exact_labels=True)[0]) == len(numbers)
