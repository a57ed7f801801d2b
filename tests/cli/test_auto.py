import io
import json

import pandas as pd
import pytest

import epigap as eg
from epigap.cli import main


def test_each_sample_gets_its_own_s(tmp_path, capsys):
    (path := tmp_path / "counts.csv").write_text("site,a,b,c\nnorth,25,5,1\nsouth,7,1,1\n")
    assert main(["gap", str(path), "--s", "auto", "--k", "1000", "--format", "csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out)).set_index(["model", "label"])
    s = [1 * 30 / 30, 2 * 8 / 7]  # f (N − 1) / (N − f), for f classes seen once
    assert table.s["IDM"].tolist() == pytest.approx(s)
    assert table.gap["IDM", "south"] == pytest.approx(
        eg.entropy_gap([7, 1, 1], eg.IDM(s[1]), k=1000)
    )
    assert table.s["A-NPI-M"].isna().all()


def test_every_format_shows_s(capsys):
    words = ["gap", "7", "1", "1", "--k", "1000", "--s", "auto"]
    main(words)
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[:2]] == [
        "s",
        "2.285714",
    ]
    main([*words, "--format", "json"])
    assert [row["s"] for row in json.loads(capsys.readouterr().out)] == [
        pytest.approx(16 / 7),
        None,
        None,
    ]


def test_a_sample_of_one_is_named(tmp_path, capsys):
    (path := tmp_path / "counts.csv").write_text("site,a,b\nnorth,25,5\nsouth,0,1\n")
    assert main(["gap", str(path), "--s", "auto"]) == 2
    out, err = capsys.readouterr()
    assert (out, "'south' has 1" in err) == ("", True)


def test_s_is_at_least_1(capsys):
    assert main(["gap", "2", "0", "--k", "1000", "--s", "auto"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[-3:] == [
        "2.938766",
        "0.425430",
        "1.000000",
    ]
