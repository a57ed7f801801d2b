import csv
import io
import json
from contextlib import redirect_stdout

import pytest

from epigap.cli import gap, main
from epigap.data import gap_table


@pytest.mark.parametrize("typed", [["25", "5", "0", "0"], ["25,5,0,0"], ["[25,", "5,", "0,", "0]"]])
def test_typed_counts(typed, capsys):
    assert main(["gap", *typed]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[-2] for line in lines[1:]] == ["0.150331", "0.349342", "0.223354"]


def test_csv_and_json_keep_labels_as_text(tmp_path, capsys):
    path = tmp_path / "counts.csv"
    path.write_text('site,a,b\n"=SUM(1,""2"")",9,1\neven,4,4\n')
    main(["gap", str(path), "--s", "2", "--epsilon", "0", "--format", "csv"])
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert " ".join(rows[0]) == "label model N K entropy max_entropy gap normalized_gap"
    assert rows[0]["label"] == '\'=SUM(1,"2")'
    assert [round(float(row["gap"]), 6) for row in rows] == [0.237252, 0, 0.175319, 0, 0, 0]
    main(["gap", str(path), "--format", "json"])
    records = json.loads(capsys.readouterr().out)
    assert (records[0]["label"], records[-1]["normalized_gap"]) == ('=SUM(1,"2")', None)


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_output_needs_only_a_text_stream_as_in_a_notebook(form):
    with redirect_stdout(io.StringIO()) as out:
        assert main(["gap", "9", "1", "--format", form]) == 0
    assert "0.14905" in out.getvalue()


def test_csv_and_json_keep_every_digit(capsys):
    gaps = gap_table([10**9, 7, 1]).gap.tolist()
    main(["gap", "1000000000", "7", "1", "--format", "csv"])
    assert [float(r["gap"]) for r in csv.DictReader(capsys.readouterr().out.splitlines())] == gaps
    main(["gap", "1000000000", "7", "1", "--format", "json"])
    assert [record["gap"] for record in json.loads(capsys.readouterr().out)] == gaps


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("25 -5", "negative"),
        ("0.8 0.2", "proportions"),
        ("25 five", "count 2"),
        ("1,200 30", "one count or two"),
        ("25", "two classes"),
        ("9 1 --epsilon 2", "epsilon"),
        ("9 1 --unobserved fox", "for files"),
        ("25 5 0 --level 0.95", "needs --k"),
        ("2024.csv --level 0.95", "needs --k"),  # before the file is opened
        ("2024.csv", "no such file"),
    ],
)
def test_bad_input_gets_one_line(words, cause, capsys):
    assert main(["gap", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_a_dash_reads_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"     25 cat\n      5 dog\n")))
    assert main(["gap", "-", "--k", "4"]) == 0
    out, err = capsys.readouterr()
    assert [line.split()[-2] for line in out.splitlines()[1:]] == [
        "0.150331",
        "0.349342",
        "0.223354",
    ]
    assert err.startswith("standard input: ")


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_file_written_in_parts_gives_the_same_output(form, tmp_path, capsys, monkeypatch):
    (path := tmp_path / "counts.csv").write_text("site,a,b\nw,9,1\nx,4,4\ny,2,1\nz,0,7\n")
    main(["gap", str(path), "--format", form])
    whole = capsys.readouterr().out
    monkeypatch.setattr(gap, "PART", 120)
    main(["gap", str(path), "--format", form])
    assert capsys.readouterr().out == whole


@pytest.mark.parametrize("s", ["1", "auto"])
def test_a_level_adds_the_interval_and_says_what_it_assumes(s, capsys):
    words = ["gap", "25", "5", "--k", "4", "--s", s, "--level", "0.8"]
    assert main(words) == 0
    shown = capsys.readouterr()
    header, idm = (line.split() for line in shown.out.splitlines()[:2])
    assert "entropy_low entropy_high" in " ".join(header)
    assert "0.140045 1.001413" in " ".join(idm)
    assert "at least 0.8, if the observations are independent" in shown.err
    assert main([*words[:-1], "95"]) == 2
    assert "level must be above 0 and below 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("base", "unit", "H"), [("e", "nats", "0.693147"), ("2", "bits", "1.000000")]
)
def test_the_unit_is_named(base, unit, H, capsys):
    assert main(["gap", "5", "5", "--base", base]) == 0
    out, err = capsys.readouterr()
    assert (unit in err, H in out) == (True, True)
