"""What a notebook offers for an unclear file can be pasted where the user is."""

import shlex

import pytest
from nbformat import v4

from epigap import InputError
from epigap.data import read_counts
from epigap.notebook import offering_options
from epigap.notebook.saving import OUTPUT_VARIABLE
from epigap.runner.execute import execute
from epigap.runner.values import read_value

GIVEN = {"exclude": ["owl"], "header": True}
FILE = "site,it's_year,cat,dog,owl\nN,2020,4,1,7\nS,2021,3,9,7\n"


def error_from(path):
    with pytest.raises(InputError) as error, offering_options(GIVEN):
        read_counts(path, **GIVEN)
    return str(error.value)


@pytest.mark.parametrize("in_a_command", [False, True])
def test_the_first_offer_is_a_whole_value_that_reads_the_file(in_a_command, tmp_path, monkeypatch):
    (path := tmp_path / "pets.csv").write_text(FILE)
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path) if in_a_command else "")
    text, pasted = error_from(path).split(":  ")[1].splitlines()[0], {}
    if in_a_command:
        flag, name, value = shlex.split(text)
        assert flag == "-p"
        pasted[name] = read_value(value, "dict")
    else:
        exec(text, pasted)
    assert read_counts(path, **pasted["read_options"]).to_numpy().tolist() == [[4, 1], [3, 9]]


def test_an_error_that_no_option_mends_gets_no_hint(tmp_path):
    assert "read_options" not in error_from(tmp_path / "missing.csv")


def test_a_wrong_key_gets_the_right_ones():
    with pytest.raises(InputError, match=r"no key 'label_column'.*label_columns"):
        offering_options({"label_column": "year"}).__enter__()


def test_jupyter_shows_a_stop_as_its_message_and_the_notebooks_own_lines():
    cells = ["import epigap\ndef mine(n):\n    return epigap.entropy(n)", "x = 1\nmine([3, -1])"]
    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, cells)))
    (error,) = execute("stop", notebook, {}).executed().cells[-1].outputs
    assert error.traceback == [
        f"InputError: {error.evalue}\n",
        "Cell In[2], line 2: mine([3, -1])",
        "Cell In[1], line 3: return epigap.entropy(n)",
    ]
