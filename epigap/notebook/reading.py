"""A notebook reads a file with its parameter read_options, so offer options in that form."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from ..data.doubt import Doubt, Keywords
from ..data.options import Options
from .saving import OUTPUT_VARIABLE


@contextmanager
def offering_options(read_options: Keywords) -> Iterator[None]:
    """If a file read inside this block is unclear, offer whole values for `read_options`.

    Each keeps the options already given, and can be pasted where the user is: into the parameters
    cell, or after `epigap run`.
    """

    def pasteable(keywords: Keywords) -> str:
        value = read_options | keywords
        if os.environ.get(OUTPUT_VARIABLE):  # which the commands set
            return f"-p read_options {shlex.quote(json.dumps(value, ensure_ascii=False))}"
        return f"read_options = {value!r}"

    known = [field.name for field in fields(Options)]
    if unknown := [key for key in read_options if key not in known]:
        raise Doubt(f"read_options has no key {unknown[0]!r}. Its keys are {', '.join(known)}")
    try:
        yield
    except Doubt as doubt:
        doubt.written = pasteable
        raise
