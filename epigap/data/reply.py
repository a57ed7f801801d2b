"""A language model's reply in, and a bracket for the entropy at each of its tokens out."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._input.parameters import as_count, nats_per_unit
from ..errors import InputError
from ..sets.shannon import shannon
from ..top import ROUNDING, tail_entropies

Json = Any
Answers = list[list[Json]]  # each answer's entries, in the form that a chat completion has
MISSHAPEN = (AttributeError, KeyError, OverflowError, TypeError, ValueError)
MOST_MISSING = 10**6  # rows for tokens that have no entry


def _field(holder: Json, name: str) -> Json:
    """Gemini's server writes logProbability, and its Python library log_probability."""
    return holder.get(name if name in holder else re.sub("(?=[A-Z])", "_", name).lower(), "")


def _chat(reply: Json) -> Answers:
    return [list((choice["logprobs"] or {}).get("content") or []) for choice in reply["choices"]]


def _responses(reply: Json) -> Answers:
    messages = [item for item in reply["output"] if item["type"] == "message"]
    parts = [part for message in messages for part in message["content"] if part.get("text") != ""]
    return [[entry for part in parts for entry in part.get("logprobs") or [None]]]


def _ollama(reply: Json) -> Answers:
    return [reply["logprobs"][:]]


def _completions(reply: Json) -> Answers:
    def entry(token: Json, logprob: Json, top: Json) -> Json:
        listed = [{"token": text, "logprob": value} for text, value in (top or {}).items()]
        return {"token": token, "logprob": logprob, "top_logprobs": listed}

    def entries(lists: Json) -> list[Json]:
        places = zip(lists["tokens"], lists["token_logprobs"], lists["top_logprobs"], strict=True)
        return [entry(*place) for place in places]

    return [entries(x) if (x := choice["logprobs"]) else [] for choice in reply["choices"]]


def _gemini(reply: Json) -> Answers:
    def token(candidate: Json) -> Json:
        return {"token": candidate.get("token"), "logprob": _field(candidate, "logProbability")}

    def entries(lists: Json) -> list[Json]:
        places = zip(_field(lists, "chosenCandidates"), _field(lists, "topCandidates"), strict=True)
        return [
            token(chosen) | {"top_logprobs": list(map(token, top.get("candidates") or []))}
            for chosen, top in places
        ]

    return [entries(_field(each, "logprobsResult") or {}) for each in reply["candidates"]]


# Where a format keeps its entries: what reads them, and the keys to its count of tokens.
FORMATS: dict[str, tuple[Callable[[Json], Answers], list[str]]] = {
    "choices[i].logprobs.content": (_chat, ["usage", "completion_tokens"]),
    "choices[i].logprobs.top_logprobs": (_completions, ["usage", "completion_tokens"]),
    "output[i].content[j].logprobs": (_responses, ["usage", "output_tokens"]),
    "logprobs": (_ollama, ["eval_count"]),
    "candidates[i].logprobsResult": (_gemini, ["usageMetadata", "candidatesTokenCount"]),
}


class Token(NamedTuple):
    """Different tokens can have one text, so two are the same only if both fields are."""

    text: bytes
    p: float


class Position(NamedTuple):
    """What is known at one place of an answer. By default, that is nothing."""

    token: str | None
    problem: str = ""
    m: int = 0  # how many probabilities are known
    h: float = 0.0  # their −Σ pᵢ log pᵢ
    r: float = 1.0  # the mass that they leave
    c: float = 1.0  # the most that any other token can have


def read_reply(
    reply: str | os.PathLike[str] | Mapping[str, Any], *, k: int, base: float | None = None
) -> pd.DataFrame:
    """Bracket the entropy at each token of a language model's reply.

    Parameters
    ----------
    reply : path or dict
        A server's whole reply with its top logprobs, as a JSON file or already parsed. It may be
        in the format of OpenAI's chat completions, completions or Responses, Ollama or Gemini.
    k : int
        K, the number of tokens in the model's vocabulary.
    base : float, optional
        The base of the logarithm. By default, entropies are in nats.

    Returns
    -------
    DataFrame
        A row for each token: the number of its `answer`, the `token`, how many probabilities `m`
        are known, the bracket's `low` and `high`, and a `problem`, which is empty if there is none.
        A row with a problem has the bracket [0, log K]. Tokens that the server counted but gave
        no entry have such rows too, last and with no `token`, so that no mean leaves them out.

    Examples
    --------
    >>> top = [{"token": "Rain", "logprob": -0.5}, {"token": "Snow", "logprob": -1.2}]
    >>> reply = {"logprobs": [{**top[0], "top_logprobs": top}]}
    >>> read_reply(reply, k=50257)[["token", "low", "high"]].round(3).values.tolist()
    [['Rain', 0.885, 1.883]]
    """
    K, unit = as_count(k, "k", least=2), nats_per_unit(base)
    answers, counted = _answers(reply if isinstance(reply, Mapping) else _load(reply))
    missing = max(0, counted - sum(map(len, answers)))
    if missing * len(answers) > MOST_MISSING:
        raise InputError(f"the reply counts {counted:,} tokens, and too many of them have no entry")

    rows = []
    for number, entries in enumerate(answers, 1):
        positions = [_position(entry, K) for entry in entries]
        # The count is of all the answers together, so the missing tokens may be any answer's.
        positions += [Position(None, "the reply has no entry for this token")] * missing
        positions = positions or [Position(None, "the reply has no entry for this answer")]
        rows += [(number, *position) for position in positions]
    table = pd.DataFrame(rows, columns=["answer", *Position._fields])
    m, h, r, c = table[["m", "h", "r", "c"]].to_numpy(float).T
    low, high = tail_entropies(r, c, float(K) - m)
    table = table.assign(low=(h + low) / unit, high=(h + high) / unit)
    return table[["answer", "token", "m", "low", "high", "problem"]]


def _load(file: str | os.PathLike[str]) -> Json:
    try:
        return json.loads(Path(file).expanduser().read_bytes())
    except TypeError:
        raise InputError(f"give the reply as a path or a dict; got {type(file).__name__}") from None
    except OSError as error:
        raise InputError(f"cannot open {file!s:.200}: {error.strerror}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{file} is not one JSON reply ({error}). Ask without streaming, and save all of it"
        ) from None


def _answers(reply: Json) -> tuple[Answers, int]:
    """The answers, and how many tokens the server says that they have: 0 if it does not say."""
    for read, keys in FORMATS.values():
        answers = []
        with suppress(*MISSHAPEN):  # it is in another format
            answers = read(reply)
        if any(map(any, answers)):
            for key in keys:
                reply = _field(reply, key) if isinstance(reply, Mapping) else None
            return answers, as_count(reply or 0, keys[-1], least=0)
    raise InputError(
        f"found no complete lists of top logprobs in any of {', '.join(FORMATS)}. "
        "Ask the server for its top logprobs, and save one whole reply"
    )


def _position(entry: Json, K: int) -> Position:
    text = ""
    try:
        text = (entry["token"] or "").encode(errors="replace").decode()
        chosen, listed = _token(entry), set(map(_token, entry.get("top_logprobs") or []))
    except MISSHAPEN:
        return Position(text, "this entry lacks a token, or a number as a logprob")
    listed = {token for token in listed if token.p > 0}  # −9999 and the like are only padding
    if not listed:  # then a server may give the chosen token a logprob of 0, which means nothing
        return Position(text, "no top logprobs are listed")

    known, c = _known(chosen, listed)
    m, mass = len(known), math.fsum(known)
    if mass > 1 + ROUNDING:
        return Position(text, f"the probabilities sum to {mass:.4g}, which is above 1")
    if m > K:
        return Position(text, f"there are {m} probabilities, and k is only {K}")
    if mass + c * (K - m) < 1 - ROUNDING:
        cause = "a likelier token is missing, or k is too small"
        return Position(text, f"the probabilities sum to only {mass:.4g}: {cause}")
    return Position(text, "", m, float(shannon(np.divide(known, max(mass, 1)))), 1 - mass, c)


def _token(entry: Json) -> Token:
    text = bytes(list(entry.get("bytes") or (entry["token"] or "").encode(errors="replace")))
    logprob = -math.inf if entry["logprob"] is None else entry["logprob"]  # JSON has no −∞
    if math.isnan(logprob):
        raise ValueError("a logprob is NaN")
    return Token(text, math.exp(logprob))


def _known(chosen: Token, listed: set[Token]) -> tuple[list[float], float]:
    """The probabilities of the list and the chosen token, each once, and the limit on the rest.

    The limit is the least probability that is surely on the list for being among the greatest.
    """
    known = sorted(token.p for token in listed)
    if chosen not in listed:  # it may be there with fewer digits
        alike = (x for x in listed if x.text == chosen.text and abs(chosen.p / x.p - 1) < ROUNDING)
        chosen = next(alike, chosen)
    # The chosen token may have been added, whatever its rank, so it sets no limit.
    c = min((p for p in known if p != chosen.p), default=1.0)
    if chosen.p in known and chosen not in listed:  # a tie, or itself under another text
        c = max(c, chosen.p)
    if any(
        not token.text or "\N{REPLACEMENT CHARACTER}".encode() in token.text for token in listed
    ):
        c = 1.0  # tokens that lost their text may have been merged, and so hide a likelier one
    if chosen.p > 0 and chosen.p not in known:
        known.append(chosen.p)
    return known, c
