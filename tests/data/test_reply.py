"""A true distribution is served in each format, with servers' quirks, and then read back."""

import json
import math
import re

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from epigap.data import read_reply
from epigap.runner import notebooks

LOST = "\N{REPLACEMENT CHARACTER}"


def token(text, p):
    return {"token": text, "logprob": math.log(p) if p else -9999.0, "bytes": list(text.encode())}


def entry(chosen, *listed):
    return token(*chosen) | {"top_logprobs": [token(*pair) for pair in listed]}


def chat(answers, count=None):
    choices = [{"logprobs": {"content": entries}} for entries in answers]
    return {"choices": choices, "usage": {"completion_tokens": count}}


def completions(answers, count=None):
    def lists(entries):
        tops = [{t["token"]: t["logprob"] for t in at["top_logprobs"]} for at in entries]
        tokens, logprobs = ([at[key] for at in entries] for key in ("token", "logprob"))
        return {"tokens": tokens, "token_logprobs": logprobs, "top_logprobs": tops}

    return chat([], count) | {"choices": [{"logprobs": lists(entries)} for entries in answers]}


def responses(answers, count=None):
    message = {"type": "message", "content": [{"logprobs": [at]} for at in answers[0]]}
    message["content"].append({"text": "", "logprobs": []})
    return {"output": [{"type": "reasoning"}, message], "usage": {"output_tokens": count}}


def ollama(answers, count=None):
    return {"logprobs": answers[0], "eval_count": count}


def gemini(answers, count=None):
    def renamed(tokens):
        return [{"token": t["token"], "logProbability": t["logprob"]} for t in tokens]

    def result(entries):
        tops = [{"candidates": renamed(at["top_logprobs"])} for at in entries]
        return {"logprobsResult": {"chosenCandidates": renamed(entries), "topCandidates": tops}}

    usage = {"candidatesTokenCount": count}
    return {"candidates": list(map(result, answers)), "usageMetadata": usage}


def gemini_in_python(answers, count=None):
    text = json.dumps(gemini(answers, count))
    return json.loads(re.sub("(?<=[a-z])[A-Z]", lambda capital: f"_{capital[0].lower()}", text))


EVERY_FORMAT = pytest.mark.parametrize(
    "serve", [chat, completions, responses, ollama, gemini, gemini_in_python]
)
RAIN = entry(("Rain", 0.6), ("Rain", 0.6), ("Snow", 0.3), ("Fog", 0.05))
QUIRKS = {  # from the chosen token and the true top list, to the two that a server sends
    "none": lambda chosen, top: (chosen, top),
    "left out": lambda chosen, top: (chosen, [t for t in top if t != chosen]),
    "added, or twice": lambda chosen, top: (chosen, [chosen, *top]),
    "in the last place": lambda chosen, top: (chosen, [*top[:-1], chosen]),
    "padded": lambda chosen, top: (chosen, [*top, ("pad", 0)]),
    "marked unlikely": lambda chosen, top: (chosen if chosen in top else (chosen[0], 0), top),
    "a whole character": lambda chosen, top: (("雨", chosen[1]), top),
    "speculative": lambda chosen, top: ((chosen[0], 1), []),
}


@st.composite
def positions(draw, K):
    """A true entropy, and its entry. Weights often tie, and some tokens have lost their text."""
    weights = draw(st.lists(st.sampled_from([1, 2, 3, 10, 50, 400]), min_size=K, max_size=K))
    p = np.sort(weights)[::-1] / sum(weights)
    lost, mark = draw(st.sets(st.integers(0, K - 1), max_size=3)), draw(st.sampled_from([LOST, ""]))
    tokens = [(mark if i in lost else f"t{i}", p[i]) for i in range(K)]
    quirk = QUIRKS[draw(st.sampled_from(list(QUIRKS)))]
    chosen, top = quirk(draw(st.sampled_from(tokens)), tokens[: draw(st.integers(1, K))])
    return scipy.stats.entropy(p), entry(chosen, *top)


@EVERY_FORMAT
@given(data=st.data(), K=st.integers(2, 9), dropped=st.integers(0, 2))
def test_every_bracket_holds_the_truth_and_so_does_their_mean(serve, data, K, dropped):
    truths, entries = zip(*data.draw(st.lists(positions(K), min_size=3, max_size=6)), strict=True)
    table = read_reply(serve([list(entries[: len(entries) - dropped])], len(entries)), k=K)
    assert (table.low.to_numpy() - 1e-9 <= truths).all()
    assert (table.high.to_numpy() + 1e-9 >= truths).all()
    assert table.low.mean() - 1e-9 <= np.mean(truths) <= table.high.mean() + 1e-9
    assert table.token.isna().sum() == dropped
    usable = [any(t["logprob"] > -9999 for t in at["top_logprobs"]) for at in entries]
    assert list(table.problem == "") == usable[: len(entries) - dropped] + [False] * dropped


@EVERY_FORMAT
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_reply_gives_the_bracket_of_its_list(serve, encoding, tmp_path):
    (tmp_path / "reply.json").write_text(json.dumps(serve([[RAIN]], 1)), encoding=encoding)
    (row,) = read_reply(tmp_path / "reply.json", k=50_000, base=2).itertuples(index=False)
    low, high = eg.entropy_from_top([0.6, 0.3, 0.05], k=50_000, base=2)
    assert row == (1, "Rain", 3, approx(low), approx(high), "")


@pytest.mark.parametrize(
    ("at", "known", "limit"),
    [
        (entry(("a", 0.6), ("b", 0.2), ("c", 0.05)), [0.6, 0.2, 0.05], 0.05),
        (entry(("a", 0.4), ("a", 0.4), ("a", 0.4), ("b", 0.1)), [0.4, 0.1], 0.1),
        (entry(("z", 0.01), ("a", 0.5), ("b", 0.2), ("z", 0.01)), [0.5, 0.2, 0.01], 0.2),
        (entry(("a", 0.5), ("a", 0.5), ("a", 0.2), ("b", 0.1)), [0.5, 0.2, 0.1], 0.1),
        (entry(("b", 0.2 + 1e-7), ("a", 0.6), ("b", 0.2)), [0.6, 0.2], 0.6),
        (entry(("a", 0.45), ("a", 0.45), ("b", 0)), [0.45], 1),
        (entry(("a", 0.5), ("a", 0.5), (LOST, 0.1)), [0.5, 0.1], 1),
    ],
)
def test_the_bracket_is_no_wider_than_what_is_known(at, known, limit):
    others = 8 - len(known)
    possible = eg.Intervals(known + [0] * others, known + [limit] * others)
    (row,) = read_reply(chat([[at]]), k=8).itertuples()
    assert (row.low, row.high) == approx((eg.min_entropy(possible), eg.max_entropy(possible)))


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (entry(("a", 0.87), ("a", 0.87), ("b", 0.137)), "sum to 1.007"),
        (entry(("a", 1e-8), ("a", 1e-8), ("b", 1e-12)), "a likelier token is missing"),
        (entry(("a", 0.01), *[(str(i), 0.01) for i in range(51)]), "k is only 50"),
        (entry(("a", 1)), "no top logprobs"),
        (RAIN | {"top_logprobs": None}, "no top logprobs"),
        (RAIN | {"logprob": math.nan}, "a number"),
        (RAIN | {"logprob": "-0.5"}, "a number"),
        (RAIN | {"top_logprobs": [{"token": "a"}]}, "a number"),
        (None, "lacks a token"),
    ],
)
def test_an_unusable_position_says_nothing_and_the_rest_is_kept(bad, problem):
    table = read_reply(chat([[RAIN, bad, RAIN]]), k=50)
    assert problem in table.problem[1]
    assert table.loc[1, ["m", "low", "high"]].tolist() == [0, 0, approx(math.log(50))]
    assert table.m.tolist() == [3, 0, 3]


def test_tokens_with_no_entry_may_be_any_answers():
    table = read_reply(chat([[RAIN], [RAIN, RAIN]], count=4), k=50)
    assert table.groupby("answer").m.agg(list).tolist() == [[3, 0], [3, 3, 0]]
    assert read_reply(chat([None, [RAIN]]), k=50).m.tolist() == [0, 3]


@pytest.mark.parametrize("serve", [chat, completions, responses, gemini])
def test_a_part_with_no_logprobs_costs_only_itself(serve):
    reply = serve([[RAIN]])
    parts = reply.get("choices") or reply.get("candidates") or reply["output"][1]["content"]
    parts.append({"logprobs": None})
    assert read_reply(reply, k=50).m.tolist() == [3, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"data: {json.dumps(chat([[RAIN]]))}\n\ndata: [DONE]", "without streaming"),
        (f"{json.dumps(ollama([[RAIN]]))}\n" * 2, "without streaming"),
        ('{"choices": [{"logprobs": null}]}', "Ask the server for its top logprobs"),
        ('{"output": [{"type": "message", "content": [{}]}]}', "Ask the server"),
        (json.dumps([chat([[RAIN]])]), "one whole reply"),
        (json.dumps(chat([[RAIN]], 10**12)), "too many of them have no entry"),
        (json.dumps(chat([[RAIN]], 2.5)), "completion_tokens must be a whole number"),
        (None, "cannot open"),
    ],
    ids=range(8),
)
def test_what_is_no_reply_is_refused(text, cause, tmp_path):
    if text:
        (tmp_path / "reply.json").write_text(text)
    with pytest.raises(eg.InputError, match=cause):
        read_reply(tmp_path / "reply.json", k=50)


def notebook_cells():
    cells = notebooks.read(notebooks.find("your_reply")).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def test_the_notebook_gives_no_whole_answers_bracket_if_tokens_have_no_entry(tmp_path, capsys):
    (tmp_path / "reply.json").write_text(json.dumps(chat([[RAIN]], count=3)))
    variables = {"file": str(tmp_path / "reply.json"), "k": 50}
    for source in notebook_cells()[1:]:
        exec(source, variables)
    text = capsys.readouterr().out
    assert "Answer 1 has no bracket" in text
    assert "mean entropy is" not in text
