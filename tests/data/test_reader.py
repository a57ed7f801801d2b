"""Files that are read without a question, and what the options do."""

import numpy as np
import pytest
from matplotlib import pyplot as plt

import epigap as eg
from epigap import plots
from epigap.data import gap_table
from tests.data.tables import BARE, BOTH, HEAD, LIST, LONG, ROWS, TABLE, TREES


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        BARE,
        *(TABLE.replace(",", mark) for mark in ["\t", ";", "|", " ", " , "]),
        "\ufeff" + (HEAD + ",,,,\n" + ROWS).replace(",", ";").replace("\n", "\r\n"),
        TABLE.replace("\n", ",,\n"),
        TABLE.replace(",", ";").replace("12", "12,0"),
        TABLE.replace("12", "12.0"),
        TABLE.replace("yew", "1984"),
        "site,0-25%,26-50%,51-75%,over 75%\n" + ROWS,
        TABLE.replace("north", '"Mill, upper\nreach"'),
        TABLE.replace("south", "dry,0,0,0,0\nsouth"),
        "Trees, by site\n\n" + TABLE,
        "Survey,2024,,,\n,,,,\n" + TABLE,
        "sep=;\n" + TABLE.replace(",", ";"),
        "Trees\n" + BARE,
        TABLE + "\nCounted in May,,,,\n(2 rows)\n",
        "| site | a | b | c | d |\n|---|---|---|---|---|\n| N | 12 | 7 | 0 | 1 |\n|S|3|8|2|0|",
        '# Trees in the "big" sites of the wood\n# elm oak ash yew\n' + BARE.replace(",", " "),
        "site | a b c d | Total\n-----+---\nN | 12 7 0 1 | 20\nS | 3 8 2 0 | 13\n",
        "┌───┬───┐\n" + TABLE.replace(",", " │ ") + "└───┴───┘\n",
        '"","elm","oak","ash","yew"\n"1",12,7,0,1\n"2",3,8,2,0\n',
        ",0,1,2,3\n0,12,7,0,1\n1,3,8,2,0\n",
        "site\telm\toak\tash\tyew\n1\tN\t12\t7\t0\t1\n2\tS\t3\t8\t2\t0\n",
        "SiteID,elm,oak,ash,yew\n17,12,7,0,1\n4,3,8,2,0\n",
        "site,elm,oak,ash,yew,notes\nnorth,12,7,0,1,wet\nsouth,3,8,2,0,\n",
        "site,elm,oak,ash,yew,TOTAL\nN,12,7,0,1,20\nS,3,8,2,0,13\nAll,15,15,2,1,33\n",
        "label\tGroup\tnumOtus\ta\tb\tc\td\n0.03\t5\t4\t12\t7\t0\t1\n0.03\t6\t4\t3\t8\t2\t0",
        "# biom\n#OTU ID\t5\t6\n9\t12.0\t3.0\n4\t7.0\t8.0\n7\t0.0\t2.0\n2\t1.0\t0.0\n",
    ],
)
def test_a_table_as_people_save_it(read, text):
    assert read(text).to_numpy().tolist() == BOTH


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("tree,count\n" + LIST, TREES),
        ("species,0\n" + LIST, TREES),
        ("Trees\n\n,seen\n" + LIST + "Total,20\n", TREES),
        ("tree,seen,state\n" + LIST.replace("\n", ",ok\n"), TREES),
        ("# Made by a script\n" + LIST + "Source: our survey,\n", TREES),
        ('"","Var1","Freq"\n"1","elm",12\n"2","oak",7\n"3","ash",0\n"4","yew",1\n', TREES),
        ("+--+--+---+\n|tree|n|\n+===+\n|elm|12|\n|oak|7|\n|ash|0|\n|yew|1|\n+----+\n", TREES),
        ("grade,Freq\n1,12\n2,7\n3,0\n4,1\n", ["1", "2", "3", "4"]),
        ("count\n12\n7\n0\n1\n", ["row 2", "row 3", "row 4", "row 5"]),
        ('     12 200 OK\n      7 ,\n      0 "\n      1 2001\n', ["200 OK", ",", '"', "2001"]),
        ("  12 GET,200\n   7 GET,404\n   0 4\n   1 x,5\n", ["GET,200", "GET,404", "4", "x,5"]),
        ("an 12\nand 7\nsum 0\n2001 1\n", ["an", "and", "sum", "2001"]),
        ("bird seen\nblue tit 12\nwren 7\njay 0\nrook 1\n", ["blue tit", "wren", "jay", "rook"]),
        (LIST.replace(",", "  ") + "Name: tree, dtype: int64\n", TREES),
        ("12 blue tit\n7 wren\n0 jay\n1 rook\n", ["blue tit", "wren", "jay", "rook"]),
    ],
)
def test_a_list_is_one_sample(read, text, classes):
    counts = read(text)
    assert (counts.to_numpy().tolist(), list(counts)) == (BOTH[:1], classes)


def test_a_count_that_fills_its_padding_is_still_from_uniq(read):
    assert read("2500 200\n 150 404\n  13 500\n").to_numpy().tolist() == [[2500, 150, 13]]


def test_an_aligned_matrix_is_not_from_uniq(read):
    assert read(" 950 1050   20\n1200 1800   35\n 870 1130   12\n").shape == (3, 3)


def test_one_column_of_answers_is_not_split_at_its_numbers(read):
    counts = read("Age\n18 to 24\n25 to 34\n18 to 24\n", class_column="age")
    assert counts.to_dict("list") == {"18 to 24": [2], "25 to 34": [1]}


RAW = {"class_column": "t"}
GROUPS = {"class_column": "tree", "group_column": "site", "count_column": "n"}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("site,tree,n\n" + LONG, GROUPS, BOTH),
        ("site,tree,n\n" + LONG, {"group_column": "SITE", "count_column": "3"}, BOTH),
        ("site,tree,n\n" + LONG + "N,Total,20\nS,Total,13\n", GROUPS, BOTH),
        ("Survey\nt\nroute 66\nroute 9\nroute 66\n", RAW, [[2, 1]]),
        ("t\nelm\nElm\noak\n", RAW | {"classes": ["oak", "elm", "ash"]}, [[1, 2, 0]]),
        ("t\nelm\nElm\noak\n", RAW | {"exact_labels": True}, [[1, 1, 1]]),
        ("t\nelm\nElm\noak\nelm\n", RAW | {"exclude": ["Elm"]}, [[2, 1]]),
        ("t\nelm\nt\noak\nelm\n", RAW | {"exclude": ["t"]}, [[2, 1]]),
        ("g,t\nN,elm\nS,\nN,oak\n", RAW | {"exclude": [""]}, [[1, 1]]),
        ("g,t\nN,elm\nS,ash\nN,oak\n", RAW | {"group_column": "g", "exclude": ["S"]}, [[1, 1]]),
        ("ch\u00eane\nche\u0302ne\norme\n", {"class_column": "1", "header": False}, [[2, 1]]),
        (TABLE, {"exclude": "ASH"}, [[12, 7, 1], [3, 8, 0]]),
        (TABLE, {"exclude": ["*e*", "n*"]}, [[8, 2]]),
        (TABLE, {"exclude": ["yew"], "classes": ["oak:yew"]}, [[7, 0], [8, 2]]),
        (TABLE, {"unobserved": ["fir"]}, [[*row, 0] for row in BOTH]),
        (TABLE.replace(",0", ","), {"fill_blanks": True}, BOTH),
    ],
)
def test_the_options(read, text, options, expected):
    assert read(text, **options).to_numpy().tolist() == expected


def test_names_are_kept(read):
    counts = read("tree,north,south\nelm,25,9\noak,5,1\n", classes_in="rows")
    assert counts.T.to_dict() == {"north": {"elm": 25, "oak": 5}, "south": {"elm": 9, "oak": 1}}
    text = "site,shore,elm,oak,Notes\nnorth,east,25,5,wet\n,west,9,1,\n"
    assert read(text).index.tolist() == ["north / east", "west"]
    filled = read(text, fill_blanks=True, classes_in="columns")
    assert filled.index.tolist() == ["north / east", "north / west"]


def test_words_deep_inside_a_document_term_matrix_are_classes(read):
    words = [f"w{i}" for i in range(40)] + ["id", "year", "all"] + [f"x{i}" for i in range(40)]
    n = [[(i * i + row * i) % 7 for i in range(len(words))] for row in (1, 2, 5)]
    text = "\n".join(",".join(map(str, row)) for row in [words, *n])
    assert read(text).to_numpy().tolist() == n


@pytest.mark.parametrize("shape", [(8, 3), (30, 6), (300, 5), (1500, 4), (6, 200)])
@pytest.mark.parametrize("mean", [0.1, 3, 400])
def test_ordinary_counts_raise_no_doubt(read, shape, mean):
    rng = np.random.default_rng(0)
    n = rng.poisson(mean * rng.random(shape[1]) ** 2, shape)
    n[:, 1] += rng.integers(1, 9, len(n))
    rows = [
        ["site", *(f"sp{j}" for j in range(shape[1]))],
        *([f"s{i}", *x] for i, x in enumerate(n)),
    ]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    assert read(text).to_numpy().tolist() == n.tolist()


def test_the_note_says_all_that_was_done(read):
    text = "Trees\nsite_id,rare,none,common,x,Sum\n7,1,0,999,0,1000\n8,0,0,0,0,0\n\nFrom memory\n"
    assert read(text, exclude=["x"], k=50).attrs["notes"] == (
        "counts: skipped the title in row 1; skipped the note in row 6; header in row 2; "
        "excluded the columns 'x'; left out the totals 'Sum'; left out '8', with no observations; "
        "labels from column 'site_id'; 1 sample; K = 50 classes; "
        "N = 1,000: 'common' 99.9%, 'rare' 0.1%, 'none' 0%, 47 unlisted; a sample in each row"
    )


def test_k_reaches_every_result(read):
    counts = read("the 25\ncat 5\n", k=4)
    assert gap_table(counts).K.tolist() == [4, 4, 4]
    assert gap_table(counts, k=9).K.tolist() == [9, 9, 9]
    assert round(eg.entropy_gap(counts.iloc[0], eg.IDM(1)), 6) == 0.150331
    assert eg.IDM(1)(counts).lower.shape == (1, 4)
    curves = [plots.gap_vs_s(n).lines[0].get_ydata() for n in (counts, [25, 5, 0, 0])]
    assert curves[0] == pytest.approx(curves[1])
    assert len(plots.intervals(counts).get_xticklabels()) == 3
    plt.close("all")
