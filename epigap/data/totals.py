"""Rows or columns that repeat other counts: a total, a subtotal, or a rank above others."""

import re
from collections.abc import Sequence

import numpy as np

from .doubt import Doubt, Ways, listing
from .options import Options
from .table import WholeNumbers

TOTAL = re.compile(r"(.*[ _.(-])?(sub|row|col)?(total|sum)s?([ _.:)-].*)?")
MANY = 60
LAST_RANK = re.compile(r"[|;>][^|;>]+$")  # `Alpha|One` is a rank below `Alpha`


def is_total(name: str) -> bool:
    name = name.lower()
    if "total" in name or "sum" in name:
        return name == "summe" or bool(TOTAL.fullmatch(name))
    return name in ("all", "overall", "margin", "gesamt")


def totals_among(n: WholeNumbers, names: Sequence[str], options: Options) -> list[int]:
    """The rows of n to leave out. Unless one is named as the total and adds up, the user says."""
    if options.totals == "keep" or len(n) == 1:
        return []
    named = [i for i, name in enumerate(names) if is_total(name)]
    last, whole = len(names) - 1, n.sum(0, dtype=float)
    for i in named:
        if (i == last or "total" in names[i].lower()) and (2 * n[i] == whole).all():
            return [i]

    if n.shape[1] == 1 or len(n) > MANY:  # among counts of words, `total` is just another word
        named = [i for i in named if i == last or not (names[i].isalpha() and names[i].islower())]
    found = sorted({*named, *_with_ranks_below(names)})
    for i in range(max(2, last - 3), last):  # a total may have other summaries after it
        if i not in found and np.count_nonzero(n[:i].any(1)) > 1 and (n[i] == n[:i].sum(0)).all():
            found.append(i)
    rest = np.delete(np.arange(len(n)), found)
    for order in (rest, rest[::-1]):  # a sum may stand above its parts, or below them
        if sums := _sums_of_next(n[order]):
            found = sorted([*found, *order[sums].tolist()])
            break
    if found and options.totals is None:
        ways: Ways = {
            "To leave that out": {"totals": "drop"},
            "If these are counts of their own": {"totals": "keep"},
        }
        if len(found) == 1 and 0 < last - found[0] <= 3:
            after = list(names[found[0] + 1 :])
            ways["To leave out what follows it too"] = {"totals": "drop", "exclude": after}
        cause = "may repeat other counts, as a total, a subtotal or a rank above others does"
        raise Doubt(f"{listing([names[i] for i in found])} {cause}", ways)
    if named == [last] and (whole - n[found].sum(0) > n[last]).any():
        raise Doubt(f"the rest sum to more than {names[last]!r}: exclude it, and any subtotals")
    return found


def _with_ranks_below(names: Sequence[str]) -> list[int]:
    above = {name[: mark.start()].rstrip() for name in names if (mark := LAST_RANK.search(name))}
    return [i for i, name in enumerate(names) if name in above]


def _sums_of_next(n: WholeNumbers) -> list[int]:
    """If the rows fall into blocks that each start with the sum of the rest, those first rows."""
    used = np.flatnonzero(n.any(1))
    sizes = n.sum(1, dtype=float)[used]
    ends = np.searchsorted(sizes.cumsum(), sizes.cumsum() + sizes)  # of a block that starts there
    heads, i = [], 0
    while i < len(used):
        if (n[used[i]] != n[used[i + 1 : ends[i] + 1]].sum(0)).any():
            return []
        heads.append(int(used[i]))
        i = ends[i] + 1
    return heads if len(used) > 2 * len(heads) else []  # equal neighbours prove little
