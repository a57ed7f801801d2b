"""What an assignment's test cells call: say what is wrong, but not what is right."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from types import FrameType
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Case = Sequence[object]  # the arguments of one call
Reference = Callable[..., ArrayLike]
Result = TypeVar("Result")

IMPORT_FRAMES = ("<module>", "__getattr__")  # the second is how SciPy loads its subpackages
NEAR_MISS = 100  # an error within this many tolerances is called close
MAX_ITEMS_SHOWN = 8
MAX_CHARACTERS_SHOWN = 300


def expect(
    function: Callable[..., object],
    reference: Reference,
    cases: Iterable[Case],
    *,
    slips: Mapping[str, Reference] | None = None,
    banned: str | None = "epigap",
    tolerance: float = 1e-6,
) -> None:
    """Raise an AssertionError unless `function(*case)` equals `reference(*case)` for every case.

    Lists in a case arrive as arrays. `slips` maps a hint to a function that makes that mistake.
    `banned` is the package or module that the student's function must not call.

    >>> expect(sum, np.mean, [([1, 3],)], slips={"That is the total.": np.sum})
    Traceback (most recent call last):
    AssertionError: sum([1, 3]) gave 4, which is not right. That is the total.
    """
    name = getattr(function, "__name__", "your function")
    remark = ""
    for case in cases:
        arguments = _fresh_arguments(case)
        before = _snapshot(arguments)
        result = call_without(banned, function, *arguments)

        fault = _describe_fault(result, reference(*_fresh_arguments(case)), tolerance)
        if fault:
            call = f"{name}({', '.join(map(_brief, case))})"
            hints = _matching_hints(result, case, slips or {}, tolerance)
            raise AssertionError(" ".join([f"{call} gave {_brief(result)}, {fault}", *hints]))
        if _snapshot(arguments) != before:
            remark = ", but it changes its input, which can spoil later cells: work on a .copy()"
    print(f"✓ {name} passes{remark}")


def call_without(banned: str | None, function: Callable[..., Result], *case: object) -> Result:
    """function(*case), or an AssertionError if it calls into the package or module `banned`.

    Watching the calls themselves sees through any import or alias. Importing is not a call, and
    compiled functions, such as ufuncs, are not seen.
    """
    if banned is None:
        return function(*case)
    was_called = False
    running_import = None

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal was_called, running_import
        if running_import:
            if event == "return" and frame is running_import:
                running_import = None
        elif event == "call" and _belongs_to(banned, frame):
            if frame.f_code.co_name in IMPORT_FRAMES:
                running_import = frame
            else:
                was_called = True

    earlier_profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        result = function(*case)
    finally:
        sys.setprofile(earlier_profiler)
    if was_called:
        raise AssertionError(f"Write this one yourself: your code calls {banned}.")
    return result


def _belongs_to(package: str, frame: FrameType) -> bool:
    """The grader's code runs around and within an answer, so it is never banned."""
    module = f"{frame.f_globals.get('__name__')}."
    return module.startswith(f"{package}.") and not module.startswith("epigap.classroom.")


def _fresh_arguments(case: Case) -> list[object]:
    """A copy for each call, so that a function that changes its input affects no other."""
    return [np.array(value) if isinstance(value, list) else deepcopy(value) for value in case]


def _snapshot(arguments: Case) -> str:
    """The values as text, which is equal to itself even if they hold NaN or have no `==`."""
    return repr([np.asarray(x).tolist() if hasattr(x, "__array__") else x for x in arguments])


def _matching_hints(
    result: object, case: Case, slips: Mapping[str, Reference], tolerance: float
) -> list[str]:
    """The hints of the known mistakes that would give this result."""
    with np.errstate(all="ignore"):
        return [
            hint
            for hint, make_mistake in slips.items()
            if not _describe_fault(result, make_mistake(*_fresh_arguments(case)), tolerance)
        ]


def _describe_fault(result: object, expected: ArrayLike, tolerance: float) -> str:
    """The end of the sentence "f(x) gave y, …", or "" if the result is right."""
    if result is None:
        return "so a return statement may be missing."
    try:
        found = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        return "which is not a number or a regular array of numbers."
    wanted = np.asarray(expected, dtype=float)
    if found.shape != wanted.shape:
        needed = wanted.shape or "a single number"
        return f"which has shape {found.shape} where the task needs {needed}."

    if _agree(found, wanted, tolerance):
        return ""
    if (np.isfinite(wanted) & ~np.isfinite(found)).any():
        return "which is not finite. Is there a log of 0, or a division by 0?"
    if _agree(found, wanted, NEAR_MISS * tolerance):
        return f"which is close, but must be within {tolerance:g}."
    is_pair = found.shape[:1] == (2,)
    if is_pair and _agree(found[::-1], wanted, tolerance):
        return "which is in the wrong order."
    if _agree(np.abs(found), np.abs(wanted), tolerance):
        return "which has a wrong sign."
    return "which is not right."


def _agree(found: ArrayLike, wanted: ArrayLike, tolerance: float) -> bool:
    return np.allclose(found, wanted, rtol=0, atol=tolerance, equal_nan=True)


def _brief(value: object) -> str:
    """The value as a message shows it, with few digits and few items."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [_brief(item) for item in value[:MAX_ITEMS_SHOWN]]
        if len(value) > MAX_ITEMS_SHOWN:
            items.append("…")
        return f"[{', '.join(items)}]"
    if isinstance(value, float):
        return f"{value:.7g}"
    return repr(value)[:MAX_CHARACTERS_SHOWN]
