"""The notebook language_models: its reader of saved replies, and its ways of counting."""

import ast
import json
import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

import epigap as eg
from epigap.runner import notebooks

CELLS = notebooks.read(notebooks.find("language_models")).cells
OWN_ANSWER = next(i for i, cell in enumerate(CELLS) if "## One answer at a time" in cell.source)
TOP = [("a", 0.5), ("b", 0.2), ("c", 0.08)]


def code(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


@pytest.fixture
def page():
    """The notebook's imports and functions, with none of its experiments run."""
    tree = ast.parse(code(CELLS))
    definitions = ast.Import | ast.ImportFrom | ast.FunctionDef
    tree.body = [node for node in tree.body if isinstance(node, definitions)]
    exec(compile(tree, "language_models", "exec"), names := {"METHODS": ["guess"]})
    return SimpleNamespace(**names)


@pytest.fixture
def run(page, tmp_path):
    """Run the notebook's last section on a saved reply, and return its variables."""

    def variables(reply, k=10):
        file = tmp_path / "reply.json"
        if reply is not None:
            file.write_text(reply if isinstance(reply, str) else json.dumps(reply))
        exec(code(CELLS[OWN_ANSWER:]), names := vars(page) | {"file": str(file), "k": k})
        return SimpleNamespace(**names)

    yield variables
    plt.close("all")


def position(token, listed):
    entries = [{"token": text, "logprob": math.log(p) if p else -9999.0} for text, p in listed]
    return {"token": token, "top_logprobs": entries}


def reply(*answers):
    return {"choices": [{"logprobs": {"content": answer}} for answer in answers]}


def written_out(top, K=10):
    tail = K - len(top)
    bounds = eg.Intervals(top + [0] * tail, top + [min(top, default=1)] * tail)
    return eg.min_entropy(bounds), eg.max_entropy(bounds)


def test_each_list_gives_the_bracket_of_what_is_surely_its_top(run):
    cases = [
        (position("a", TOP), [0.5, 0.2, 0.08]),
        (position("a", TOP[1::-1]), [0.5, 0.2]),
        (position("a", []), []),
        (position("a", [*TOP, ("z", 0)]), [0.5, 0.2, 0.08]),
        (position("a", [("a", 0.5), ("b", 0.2), ("b", 0.2)]), [0.5, 0.2, 0.2]),
        (position("z", [("z", 0.03), *TOP]), [0.5, 0.2, 0.08]),  # the sampled token, added
        (position("b", [("a", 0.7), ("b", 0.2)]), [0.7, 0.2]),  # nothing likelier can be missing
    ]
    found = run(reply([at for at, _ in cases], [position("a", TOP)]))
    ends = np.array([written_out(top) for _, top in cases])
    assert found.brackets[["low", "high"]].to_numpy() == pytest.approx(np.vstack([ends, ends[0]]))
    assert found.means[["low", "high"]].to_numpy() == pytest.approx(
        np.array([ends.mean(0), ends[0]])
    )


def test_tokens_stay_text(run, capsys):
    texts = [r"$\frac$", "<b>", "\n", " ", "\ud83d", "007"]
    found = run(reply([position(text, TOP) for text in texts]))
    assert [ast.literal_eval(label.get_text()) for label in found.ax.get_xticklabels()] == texts
    assert r"'\n'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("saved", "k", "cause"),
    [
        (reply([position("a", TOP)]), 0, "give k"),
        (reply([position("a", TOP)]), 4, "answer 1, token 1, 'a': .* all the classes as k"),
        (reply([position("a", [("a", 0.7), ("b", 0.6)])]), 10, "token 1, .* more than 1"),
        (None, 10, "cannot be read"),
        ('data: {"choices": []}', 10, "cannot be read as one JSON reply"),
        ({"choices": [{"logprobs": None}]}, 10, "logprobs=True"),
        ({"error": "no such model"}, 10, "not a chat completion"),
        ([0.5, 0.2], 10, "not a chat completion"),
        (reply([position("a", [])]), 10, "top_logprobs=20"),
    ],
)
def test_a_wrong_file_or_k_is_named(run, saved, k, cause):
    with pytest.raises(eg.InputError, match=cause):
        run(saved, k)


def test_decisions_are_counted_as_by_hand(page):
    rows = pd.DataFrame(
        {
            "truth": [1, 2, 3, 4],
            "guess": [1, 1, 4, 2],
            "low": [0, 1, 2, 3.6],
            "high": [1.5, 2, 3.5, 5],
        }
    )
    # The cutoff is 2.5. The last guess is on its wrong side, and the third bracket spans it.
    assert list(page.judge(rows, page.flag)) == [25, 25]
    # Of six pairs, one is tied and one reversed. Two pairs of brackets overlap or touch.
    assert list(page.judge(rows, page.rank)) == pytest.approx([100 * 1.5 / 6, 100 * 2 / 6])


def test_unseen_tokens_need_not_be_written_out(page):
    samples = np.array([[3, 3, 3, 3, 3], [0, 0, 7, 7, 9], [1, 2, 3, 4, 5]])
    counts = [np.bincount(sample, minlength=40) for sample in samples]
    ends = page.from_samples(samples, 40)
    for name, model in eg.paper_models().items():
        assert ends[name][0] == pytest.approx(eg.min_entropy(model(counts)))
        assert ends[name][1] == pytest.approx(eg.max_entropy(model(counts)))
