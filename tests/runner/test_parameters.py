import pytest
from nbformat import v4

from epigap.errors import InputError
from epigap.runner import notebooks
from epigap.runner.grid import axis_values
from epigap.runner.parameters import Parameter, declared


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("list[int]", "[25,5,0,0]", [25, 5, 0, 0]),
        ("list[int]", "(25, 5.0)", [25, 5]),
        ("list[list[int]]", "[[9,1]]", [[9, 1]]),
        ("list[str]", "[fox, 'a,b']", ["fox", "a,b"]),
        ("list[str]", "[]", []),
        ("list[str]", "Cooper's hawk,Steller's jay", ["Cooper's hawk", "Steller's jay"]),
        ("list", "[Cooper's hawk, Steller's jay]", ["Cooper's hawk", "Steller's jay"]),
        ("list[str]", """Cooper's hawk, "jay, Steller's" """, ["Cooper's hawk", "jay, Steller's"]),
        ("list[str]", "no,010,~,&a b,c: d,!e f", ["no", "010", "~", "&a b", "c: d", "!e f"]),
        ("list[str]", '5" nail,6" nail', ['5" nail', '6" nail']),
        ("list[str]", """["farmers'", ":)", ""]""", ["farmers'", ":)", ""]),
        ("list[str]", "(young) hawk (male)", ["(young) hawk (male)"]),
        ("list[str]", "'[0,5)',[5,9]", ["[0,5)", "[5,9]"]),
        ("list[list[str]]", "[a's,b],[c's]", [["a's", "b"], ["c's"]]),
        ("list[dict]", "{'a': '},'},{'b': 1}", [{"a": "},"}, {"b": 1}]),
        ("float", "1e-3", 0.001),
        ("int", "010", 10),
        ("int", "1e3", 1000),
        ("bool", "false", False),
        ("str", "010", "010"),
        ("str | None", "None", None),
        ("number", "1.5", 1.5),
        ("number", "2.0", 2),
        ("int", "12345678901234567891", 12345678901234567891),
        ("str | bool", "on", "on"),
        ("list[float | None]", "1,none", [1.0, None]),
        ("int | list[int]", "1,2", [1, 2]),
        ("Optional[typing.List[int]]", "1,2", [1, 2]),
        ("Literal['a', 'b']", "b", "b"),
        ("str | int | None", "3", 3),
        ("dict[str, bool]", '{"header": false}', {"header": False}),
        ("exit(1)", "[1]", [1]),  # an annotation is never run
        (
            "dict",
            '{"header": False, "classes": ("a", "b")}',
            {"header": False, "classes": ["a", "b"]},
        ),
    ],
)
def test_a_value_arrives_as_meant(kind, text, value):
    assert repr(Parameter("x", kind, "", "").parse(text)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("int", "1.5"),
        ("float", "nan"),
        ("float", "true"),
        ("bool", "maybe"),
        ("list[int]", "[1, 2"),
        ("list[int]", "[0.8, 0.2]"),
        ("list[list[int]]", "[9, 1]"),
        ("list[str]", "a),(b"),
        ("list[str]", "'a' 'b'"),
        ("list[str]", "(a,b)"),
        ("list[str]", "a #1,b"),
        ("list[str]", "a] #b"),
        ("dict", "3"),
        ("Literal['a', 'b']", "c"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(kind, text):
    with pytest.raises(InputError, match="x must be of type"):
        Parameter("x", kind, "", "").parse(text)


def test_a_batch_for_one_sample_is_not_blamed_on_its_first_count():
    with pytest.raises(InputError, match=r"got '\[\[9, 1\], \[5, 5\]\]'$"):
        Parameter("x", "list[int]", "", "").parse("[[9, 1], [5, 5]]")


@pytest.mark.parametrize("line", ["random.seed(seed)", "seed += 1", "%env SEED=$seed"])
def test_the_parameters_cell_may_only_assign_and_import(line):
    def notebook(source):
        return v4.new_notebook(cells=[v4.new_code_cell(source, metadata={"tags": ["parameters"]})])

    assert list(declared(notebook("import random\nseed = 1"))) == ["seed"]
    with pytest.raises(InputError, match="may only assign"):
        declared(notebook(f"import random\nseed = 1\n{line}"))


@pytest.mark.parametrize("name", ["your_counts", "in_practice"])
@pytest.mark.parametrize("counts", [[9, 1], [[9, 1]], [[9, 1], [5, 5]]])
def test_counts_may_be_one_sample_or_several(name, counts):
    parameter = declared(notebooks.read(notebooks.find(name)))["counts"]
    assert parameter.parse(str(counts)) == counts
    assert axis_values(parameter, "[9,1],[5,5]") == [[9, 1], [5, 5]]
