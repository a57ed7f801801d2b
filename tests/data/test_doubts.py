"""Files at which the reader stops. Either its options lead to the right counts, or it has none."""

import csv
import io
import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from epigap import InputError
from epigap.cli import main
from epigap.data.doubt import Doubt
from tests.data.tables import BARE, BOTH, HEAD, LIST, LONG, ROWS, TABLE, VOTES

ONE, DRINKS = BOTH[:1], [[12, 7, 1]]
COLUMNS, ROWS_ARE_CLASSES = {"classes_in": "columns"}, {"classes_in": "rows"}
DROP, HEADER = {"totals": "drop"}, {"header": True}
TURNED = "north,south\nelm,12,3\noak,7,8\nash,0,2\nyew,1,0\n"
COUNTED = {"class_column": "tree", "count_column": "n"}
BY_SITE = COUNTED | {"group_column": "site"}


def numbered(header, row):
    return header + "".join(
        row.format(i, i % 3 + 1, vote, len(vote)) for i, vote in enumerate(VOTES)
    )


def with_column(name, north, south):
    return f"site,{name},elm,oak,ash,yew\nN,{north},12,7,0,1\nS,{south},3,8,2,0\n"


@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        # What the rows are.
        ("," + TURNED, [ROWS_ARE_CLASSES], BOTH),
        *((f"{name},{TURNED}", [ROWS_ARE_CLASSES], BOTH) for name in ["Phylum", "gene_id", "name"]),
        (
            "site  N  S\ntree\nelm  12  3\noak  7  8\n",
            [ROWS_ARE_CLASSES, {"exclude": ["tree"]}],
            [[12, 7], [3, 8]],
        ),
        (TABLE.replace("site", "pond"), [COLUMNS], BOTH),
        (",a,b\n5,12,3\n1,7,8\n2,0,2\n9,1,0\n", [ROWS_ARE_CLASSES], BOTH),
        ("Phylum,Gut\n" + LIST, [{"count_column": "Gut"}], ONE),
        ("12\n7\n0\n1\n", [{"count_column": "1"}], ONE),
        (TURNED.replace(",", "\t"), [ROWS_ARE_CLASSES], BOTH),
        (ROWS, [{"header": False}, COLUMNS], BOTH),
        ("stars,reviews\n5,12\n1,7\n3,0\n2,1\n", [{"count_column": "reviews"}], ONE),
        ("stars,count\n5,12\n1,7\n3,0\n2,1\nNA,9\n", [{"exclude": ["NA"]}], ONE),
        ("taxon,101,25" + TURNED.removeprefix("north,south"), [HEADER, ROWS_ARE_CLASSES], BOTH),
        (TABLE.replace(",0", ",–"), [{"fill_blanks": True}], BOTH),
        (LIST + "Answered,20\nSkipped,9\n", [DROP | {"exclude": ["Skipped"]}], ONE),
        ('"elm" "oak" "ash" "yew"\n"8" 12 7 0 1\n"3" 3 8 2 0\n', [COLUMNS], BOTH),
        ("site,tree,n\n" + LONG, [BY_SITE], BOTH),
        (
            "oak\nash\noak\noak\n",
            [{"class_column": "oak"}, {"class_column": "1", "header": False}],
            [[3, 1]],
        ),
        (numbered("ward,order\n", "{1},{2}\n"), [{"class_column": "order"}], DRINKS),
        (numbered("Who,Q1\n", "p{0},{3}\n"), [{"class_column": "Q1"}], [[12, 8]]),
        ("Ressiteent,Q1\na,4\nb,2\nc,4\n", [{"class_column": "Q1"}], [[2, 1]]),
        ("grade\n" + "1\n2\n1\n" * 3, [{"class_column": "grade"}], [[6, 3]]),
        *(
            (f"{who},{what}\nR1,2\nR2,2\nR3,1\n", [{"class_column": what}], [[2, 1]])
            for who, what in [("respondent_id", "Number of cars"), ("Timestamp", "visit_frequency")]
        ),
        *(
            (
                f"site,tree,{n}\n{north},1,25\n{north},2,5\n{south},1,9\n{south},2,4\n",
                [BY_SITE | {"count_column": n}],
                [[25, 5], [9, 4]],
            )
            for north, south, n in [(4, 6, "n"), ("N", "S", "n"), (2020, 2021, "cnt")]
        ),
        ('token,count\nthe,25\n" the",5\nof,3\n', [{"exclude": ["token"]}], [[25, 5, 3]]),
        # Columns that are no counts.
        (
            "site,Yes,Yes %,No,No %\nN,15,75,5,25\nS,5,50,5,50\n",
            [{"label_columns": ["Yes %", "No %"]}],
            [[15, 5], [5, 5]],
        ),
        *(
            (with_column(*column), [{"label_columns": [column[0]]}], BOTH)
            for column in [
                ("year", 2024, 2021),
                ("when", 2019, 2011),
                ("visited", 20240105, 20231106),
                ("Depth (m)", 4, 9),
                ("shade", 1.25, 0.5),
                ("latitude", 51.507, 48.857),
            ]
        ),
        ("1,12,7,0,1\n2,3,8,2,0\n", [{"label_columns": ["1"]}], BOTH),
        ("tag,a,b,c,d\n4417,12,7,0,1\n1203,3,8,2,0\n", [{"label_columns": ["tag"]}, COLUMNS], BOTH),
        ("mark,cars\n10,12\n5,7\n2,0\n1,1\n", [{"count_column": "cars"}], ONE),
        (with_column("shade,soil", "40,clay", "15,sand"), [{"classes": ["elm:yew"]}], BOTH),
        ("at,a,b,c,d,e,f,g\nN,12,7,0,1,x,5,9\nS,3,8,2,0,y,4,1\n", [{"classes": ["a:d"]}], BOTH),
        ("to,n,Percent\nyes,9,81.8\nno,2,18.2\n", [{"count_column": "n"}], [[9, 2]]),
        ("to,Freq,Percent\nyes,9,90\nno,1,10\n", [{"count_column": "Freq"}], [[9, 1]]),
        ("to,cars,Cumulative\na,4,4\nb,7,11\nc,2,13\n", [{"count_column": "cars"}], [[4, 7, 2]]),
        (
            "Geneid,Start,Strand,Length,a,b\ng1,40,+,9,12,3\ng2,7,-,35,7,8\ng3,1,+,7,0,2\ng4,9,+,6,1,0",
            [ROWS_ARE_CLASSES | {"exclude": ["Start", "Strand", "Length"]}],
            BOTH,
        ),
        ("8 14\n4 11\n6 7\nName: count, dtype: int64\n", [{"count_column": "2"}], [[14, 11, 7]]),
        (
            "Party,Stimmen,Anteil\nA,25,75.8\nB,5,15.2\nC,3,9.1\n",
            [ROWS_ARE_CLASSES, {"label_columns": ["Anteil"]}],
            [[25, 5, 3]],
        ),
        # The header.
        ("Garden trees, 2024\n" + LIST, [{"skip_rows": 1}], ONE),
        ("Garden trees\n" + LIST, [{"exclude": ["Garden trees"]}], ONE),
        (LIST + "\nDo not know,\n", [{"exclude": ["Do not know"]}], ONE),
        ("bird,0\n" + LIST, [HEADER], ONE),
        ("0,1,2,3\n" + BARE, [HEADER], BOTH),
        ("site,1,2,5,7\n" + ROWS, [HEADER], BOTH),
        ("site,10,5,2,1\n" + ROWS, [HEADER], BOTH),
        ("# 10,5,7,2\n" + BARE, [HEADER], BOTH),
        ("vehicle,0\n" + LIST, [HEADER], ONE),
        ("Trees,by,site,in,May\n" + TABLE, [{"skip_rows": 1}], BOTH),
        (HEAD + "unit,n,n,n,n\n" + ROWS, [{"exclude": ["unit"]}], BOTH),
        (TABLE.replace("north", "étang").encode("cp1252"), [{"encoding": "cp1252"}], BOTH),
        (TABLE.encode("utf-16"), [{"encoding": "utf-16"}], BOTH),
        # Counts that repeat others.
        ("12,7,0,1,20\n3,8,2,0,13\n", [DROP], BOTH),
        (BARE + "15,15,2,1\n", [DROP], BOTH),
        (with_column("total", 25, 14), [DROP], BOTH),
        ("t,n\nelm,12\noak,7\nA Total,19\nash,0\nyew,1\nB Total,1\nTotal,20\n", [DROP], ONE),
        ("t,n\nA,19\na,12\nb,7\nB,6\nc,4\nd,2\nGrand Total,25\n", [DROP], [[12, 7, 4, 2]]),
        *(
            ("t,n\nA,30\na,25\nb,5\nB,3\nc,3\n" + end, [DROP], [[25, 5, 3]])
            for end in ("", "Grand Total,33\n")
        ),
        ("t\tn\nA\t19\nA;x\t19\nA;x;p\t12\nA;x;q\t7\n", [DROP], [[12, 7]]),
        ("t,n\na,10\nb,6\nc,4\n", [{"totals": "keep"}], [[10, 6, 4]]),
        (
            "t,n\nN,19\nelm,12\noak,7\nS,11\nelm,3\noak,8\nGrand Total,30\n",
            [{"class_column": "t", "count_column": "n"}, DROP],
            [[15, 15]],
        ),
        # Labels and blanks.
        (LIST + "__unplaced,300\n", [{"exclude": ["__unplaced"]}], ONE),
        (
            LIST + "\nSource: the count of May,2024\n",
            [{"exclude": ["Source: the count of May"]}],
            ONE,
        ),
        ("w,n\nThe,2\nthe,9\n", [{"exact_labels": True}], [[2, 9]]),
        (
            "t\nelm\nelm \nE lm.\noak\n",
            [{"class_column": "1", "header": False}, {"classes": ["t", "elm", "oak"]}],
            [[1, 3, 1]],
        ),
        (TABLE.replace(",0", ","), [{"fill_blanks": True}], BOTH),
        (
            "site,tree,n\nN,elm,12\n,oak,7\n,ash,\n,yew,1\nS,elm,3\n,oak,8\n,ash,2\n",
            [BY_SITE, {"fill_blanks": True}],
            BOTH,
        ),
    ],
    ids=lambda value: repr(value[:40]) if isinstance(value, str) else "",
)
def test_the_options_offered_lead_to_the_right_counts(read, text, answers, expected):
    options = {}
    for answer in answers:
        with pytest.raises(Doubt) as stop:
            read(text, **options)
        assert answer in stop.value.ways.values()
        options |= answer
    assert read(text, **options).to_numpy().tolist() == expected


SURVEY = numbered("Done,Who,Q2\nDone,Who are you?,What now?\n{x},{y},{z}\n", "100,p{0},{2}\n")


@pytest.mark.parametrize(
    ("text", "options", "answer"),
    [
        (SURVEY, {"class_column": "Q2"}, {"exclude": ["What now?", "{z}"]}),
        (
            "Id,Q1\nWho,Which tree?\nR1,oak\nR2,ash\n",
            {"class_column": "Q1"},
            {"exclude": ["Which tree?"]},
        ),
        ("t,n,pct\noak,3,60.0\nNA,2,40.0\n", {"label_columns": ["pct"]}, {"exclude": ["NA"]}),
        ("t\nNA\noak\nash\n", {"class_column": "t"}, {"exclude": ["NA"]}),
        ("t\nash\nt\noak\n", {"class_column": "t", "header": True}, {"exclude": ["t"]}),
        ("g,t\nN,oak\n,\nS,\n", {"class_column": "t", "fill_blanks": True}, {"exclude": [""]}),
        (
            "site,tree,n\nN,elm,12\n,oak,7\nS,elm,3\n,oak,8\n,,30\n",
            {"group_column": "site", "count_column": "n", "fill_blanks": True},
            {"exclude": [""]},
        ),
        ("oak\nash\nash\n", {"class_column": "1"}, {"header": False}),
        ("site,tree,Qty\n" + LONG, {"class_column": "tree"}, {"count_column": "Qty"}),
        ("id,t\n1,a\n2,b\n3,a\nTotal,3\n", {"class_column": "t"}, {"totals": "keep"}),
        ("t\n3\n3.0\n4\n", {"class_column": "t"}, {"classes": ["3", "4"]}),
        ("word,rank,n\nthe,1,9\nof,2,5\n", ROWS_ARE_CLASSES, {"count_column": "n"}),
        ("tree,seen\n" + LIST, {"class_column": "tree"}, {"count_column": "seen"}),
        ("site,tree,n\n" + LONG, {"class_column": "tree"}, {"count_column": "n"}),
        ("site,tree,n\n" + LONG + "Total,elm,15\n", COUNTED, {"group_column": "site"}),
        ("site,tree,n\n" + LONG + "Total,,33\n", BY_SITE, DROP),
        (TABLE, {"exclude": ["oak", "ash", "yew"], "k": 5}, COLUMNS),
        ("a,b,c,Total\n5,2,1,8\n1,3,2,6\n", {"exclude": ["c"]}, DROP),
        (LIST + "__x,3\n", {"exclude": ["ash"]}, {"exclude": ["ash", "__x"]}),
        ("  12 elm\n", {}, {"k": 2}),
    ],
)
def test_options_can_raise_doubts_too(read, text, options, answer):
    with pytest.raises(Doubt) as stop:
        read(text, **options)
    assert answer in stop.value.ways.values()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TABLE + "west,3,1,0,0,7\n", {}, "row 4 has more cells"),
        ("g,t\nN,oak\nN,tit, blue\n", {"class_column": "t"}, "row 3 has more cells"),
        (HEAD + "N,0.5,0.5,0,0\nS,0.25,0.75,0,0\n", {}, "not proportions"),
        (HEAD + "N,50,33.3,16.7,0\n", {}, "not proportions"),
        ("site,oak %,ash %\nN,76,24\nS,64,36\n", {}, "suggests shares"),
        ("tree,percent\nelm,80\noak,15\nash,5\n", {"count_column": "2"}, "holds shares"),
        ("site,a,b,c\nN,9,5,?\nS,9,1,?\nW,4,4,700\n", {}, "'c': '.' is not a count"),
        (TABLE.replace("12", "-12"), {}, "negative"),
        (TABLE.replace("12", "1S"), {}, r"row 2 \('north'\), column 'elm': '1S' is not a count"),
        (TABLE.replace("12", "1e16"), {}, "too large"),
        (TABLE.replace(",7,", ",NA,"), {"fill_blanks": True}, "'NA' is not a count"),
        ("elm,oak,ash\n2O,5,0\n", {}, "'2O' is not a count"),
        ("a,b,c\n1,4,#REF!\n7,2,#REF!\n", {}, "column 'c': #REF! is a spreadsheet error"),
        (
            "at a b\nN   2\nS 4 5\nE 9 2\nW 5 1\n",
            {"fill_blanks": True},
            "spaces do not show",
        ),
        ("25,5,,\n9,1,,\n", {"fill_blanks": True}, "spacing or a class"),
        (HEAD + "west,0,0,0,0\n", {}, "every count is 0"),
        (TABLE.replace("yew", "elm"), {}, "'elm' appears twice"),
        ("ch\u00eane,orme\n3,1\n", {"unobserved": ["che\u0302ne"]}, "appears twice"),
        (HEAD + '"' + ROWS + '"west",1,1,1,1\n', {}, "quotation mark"),
        ('site,a,b\nN,1,5\n",2,7\n",9,4\n', {}, "line 3 has a stray quotation mark"),
        (HEAD, {}, "nothing below"),
        ("\n,,\n", {}, "empty"),
        (TABLE, {"k": 3}, "k is 3, but it lists 4"),
        (TABLE, {"class_column": "bird"}, "no column 'bird'"),
        (TABLE, {"exclude": ["ash", "fir*"]}, r"'fir\*' .* matches no"),
        ("a,b,c,z\n5,2,1,8\n1,3,2,6\n", {"exclude": ["c"], **DROP}, "exclude any total"),
        ("t,n\nA,5\na,5\nB,3\nb,3\nGrand Total,8\n", DROP, "the rest sum to more than"),
        ("site,Total,Sum\nN,5,2\nS,1,7\n", DROP, "nothing is left without the totals"),
        *(
            (text, {}, "thousands separator")
            for text in [
                'site,elm,oak,ash\nN,"3,100",7,0\nS,"1,250",8,2\nE,"4,800",1,1\n',
                "site;elm;oak;ash\nN;3.100;7;0\nS;1.250;8;2\nE;800;1;1\n",
                "site;elm;oak\nN;1 200 000;7\nS;3 400;8\n",
                "tree,count\nelm,3,100\noak,1,250\n",
                "site,elm,oak\nN,3,100,7\nS,5,8\n",
                "wren 34\njay 1 800 000\nrook 7\n",
                *(f"bird count\nwren 3{mark}400\njay 18\nrook 7\n" for mark in ",.' \u00a0"),
                *(f"wren 3{mark}400\nblue tit 1{mark}800\n" for mark in ",.' \u00a0"),
                *(f"3{mark}400 wren\n1{mark}800 jay\n" for mark in ",.' \u00a0"),
            ]
        ),
    ],
)
def test_a_fault_that_no_option_mends_is_offered_none(read, text, options, cause):
    with pytest.raises(Doubt, match=f"^counts: .*{cause}") as stop:
        read(text, **options)
    assert stop.value.ways == {}


@st.composite
def files(draw):
    """Small tables, most of them doubtful in more than one way."""
    heads = ["", "site", "species", "year", "n", "Total", "0", "7", "blue tit", "-x", "a:b", "é"]
    cells = [["N", "S", "n", "total"], ["0", "1", "2", "3"], ["5", "12", "2020"], ["6.5", "", "-"]]
    kinds = draw(st.lists(st.sampled_from([0, 0, 1, 1, 1, 2, 3]), min_size=1, max_size=5))
    row = st.tuples(*(st.sampled_from(cells[kind]) for kind in kinds))
    header = draw(st.permutations(heads))[: len(kinds) - draw(st.sampled_from([0, 0, 0, 1, 9]))]
    writer = csv.writer(text := io.StringIO(), delimiter=draw(st.sampled_from(",;\t ")))
    writer.writerows([header, *draw(st.lists(row, min_size=1, max_size=7))])
    return text.getvalue()


@settings(suppress_health_check=list(HealthCheck))
@given(files())
def test_the_commands_flags_do_what_the_keywords_do(read, path, capsys, text):
    try:
        read(text)
        return
    except Doubt as doubt:
        ways = doubt.ways
    assert main(["gap", str(path)]) == 2
    lines = capsys.readouterr().err.splitlines()
    for (meaning, way), line in zip(ways.items(), lines[len(lines) - len(ways) :], strict=True):
        main(["gap", str(path), *shlex.split(line.removeprefix(f"{meaning}:"))])
        try:
            said = read(text, **way).attrs["notes"]
        except InputError as error:
            said = str(error).partition("\n")[0]
        assert said in capsys.readouterr().err
