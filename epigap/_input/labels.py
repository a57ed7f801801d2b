"""Class names, which NumPy would drop. Labelled vectors are never paired by position alone."""

from collections.abc import Hashable, Mapping
from itertools import zip_longest

from .._types import Numbers
from ..errors import InputError
from .arrays import as_vectors, found_within

Labels = tuple[Hashable, ...]


def labels_of(values: object) -> Labels | None:
    """The keys of a mapping, the index of a Series or the columns of a frame."""
    if isinstance(values, Mapping):
        return tuple(values)
    axes = getattr(values, "axes", None)
    return tuple(axes[-1]) if axes else None


def common_labels(values: object, name: str) -> Labels | None:
    """The labels that all the labelled vectors in these nested lists share, if there are any."""
    first = None
    for labels in filter(None, map(labels_of, found_within(values, "axes"))):
        first = first or labels
        check_same_labels(first, labels, name)
    return first


def check_same_labels(first: Labels | None, second: Labels | None, name: str) -> None:
    if first is None or second is None:
        return
    for one, other in zip_longest(first, second):
        if one != other and repr(one) != repr(other):  # NaN differs from itself
            raise InputError(
                f"{name} list different classes, or in different orders: one has {one!r:.60} "
                f"where another has {other!r:.60}; reindex them to one list of classes"
            )


def check_same_rows(counts: object, values: object, name: str) -> None:
    """A Series with a value for each row of a frame must list those rows in the frame's order."""
    axes, rows = list(getattr(counts, "axes", [])), labels_of(values)
    if len(axes) == 2 and rows and rows not in (tuple(axes[0]), tuple(range(len(rows)))):
        raise InputError(f"the {name} are not labelled as the rows are: reindex them")


def as_positions(classes: Labels | None, event: list[Hashable]) -> list[Hashable]:
    """An event lists classes by name, or by position from 0. It must be plain which."""
    position = {name: i for i, name in enumerate(classes or ())}
    if not all(name in position for name in event):
        return event
    by_name: list[Hashable] = [position[name] for name in event]
    if set(by_name) != set(event) and all(name in range(len(position)) for name in event):
        raise InputError(
            f"{event!r:.60} could be the classes' names or their positions: "
            "give the event as a mask of True and False"
        )
    return by_name


def in_order_of(classes: Labels | None, values: object, name: str) -> Numbers:
    """Vectors with a number for each class: by name if both have names, and else by position."""
    labels = labels_of(values) if isinstance(values, Mapping) else common_labels(values, name)
    if classes and isinstance(values, Mapping):
        values = list(values.values())
    vectors = as_vectors(values, name, booleans=True)
    if classes is None or labels is None or labels == classes:
        return vectors
    position = {label: i for i, label in enumerate(labels)}
    if len(labels) == len(classes) == len(position) and position.keys() == set(classes):
        return vectors[..., [position[label] for label in classes]]
    numbering = tuple(range(len(classes)))  # which pandas gives to whatever has no labels
    if labels == numbering or (classes == numbering and isinstance(labels[0], str)):
        return vectors
    raise InputError(
        f"{name} are labelled {labels!r:.60}, but the set's classes are {classes!r:.60}: "
        "give one value for each class"
    )
