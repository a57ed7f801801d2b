"""The maximiser of a belief function, exactly, by flows in whole numbers.

Each focal set shares its mass among its own classes. Try to do that so that every class gets the
mean. If some mass is stuck, the classes that it can reach must stand above the mean, and the others
need not. Solve those two groups apart. See "Belief functions" in docs/other-sets.md.
"""

from dataclasses import dataclass

import numpy as np

from .._types import Array


@dataclass(slots=True)
class FocalSet:
    classes: list[int]
    mass: int


def share_evenly(focal_sets: list[list[int]], masses: Array, K: int) -> Array:
    """The distribution of greatest entropy, for one mass on each focal set of classes 0 … K − 1.

    >>> share_evenly([[0], [0, 1, 2]], np.array([0.5, 0.5]), K=3)
    array([0.5 , 0.25, 0.25])
    """
    whole_masses = _as_whole_numbers(masses)
    total = sum(whole_masses)
    pairs = zip(focal_sets, whole_masses, strict=True)
    unsolved = [[FocalSet(classes, mass) for classes, mass in pairs if mass > 0]]
    p = np.zeros(K)
    while unsolved:
        group = unsolved.pop()
        classes = {i for focal in group for i in focal.classes}
        mass = sum(focal.mass for focal in group)
        above_mean = Flow(group, classes, mass).classes_reached_by_stuck_mass()
        if above_mean:
            unsolved += _split(group, above_mean)
        else:
            p[list(classes)] = mass / (total * len(classes))
    return p


def _as_whole_numbers(masses: Array) -> list[int]:
    """The masses in exact proportion. A float's denominator is a power of two."""
    fractions = [mass.as_integer_ratio() for mass in masses.tolist()]
    common = max(denominator for _, denominator in fractions)
    return [numerator * (common // denominator) for numerator, denominator in fractions]


def _split(group: list[FocalSet], above_mean: set[int]) -> list[list[FocalSet]]:
    """The focal sets that lie within `above_mean`, and the others, which give it nothing."""
    within, others = [], []
    for focal in group:
        other_classes = [i for i in focal.classes if i not in above_mean]
        if other_classes:
            others.append(FocalSet(other_classes, focal.mass))
        else:
            within.append(focal)
    return [within, others]


class Flow:
    """A maximum flow from focal sets, numbered a and b, to classes, numbered i.

    Each class has room for the mean. Every amount is multiplied by the number of classes, which
    makes the mean a whole number.
    """

    def __init__(self, group: list[FocalSet], classes: set[int], total_mass: int) -> None:
        self.group = group
        self.unsent = [len(classes) * focal.mass for focal in group]
        self.room = dict.fromkeys(classes, total_mass)
        self.received: dict[int, dict[int, int]] = {i: {} for i in classes}  # [i][a], if above 0
        # The paths of the latest search. A path starts at a focal set with unsent mass, goes to one
        # of its classes, from there to a focal set that could send its share elsewhere, and so on.
        self.set_before_class: dict[int, int] = {}
        self.class_before_set: dict[int, int | None] = {}  # None at the start of a path

    def classes_reached_by_stuck_mass(self) -> set[int]:
        """Send all the mass that can be sent. The result is empty if none is left."""
        while self._search_and_send():
            pass
        return set(self.set_before_class)

    def _search_and_send(self) -> bool:
        """Search breadth first, and send mass to each class found with room. Was any sent?"""
        queue = [a for a, mass in enumerate(self.unsent) if mass > 0]
        set_before_class = self.set_before_class = {}
        class_before_set = self.class_before_set = dict.fromkeys(queue)
        any_sent = False
        for a in queue:  # which grows as the search goes on
            for i in self.group[a].classes:
                if i in set_before_class:
                    continue
                if class_before_set[a] is None and self.unsent[a] == 0:
                    break  # the paths that start at a have nothing more to carry
                set_before_class[i] = a
                if self.room[i] > 0 and self._send_to(i):
                    any_sent = True
                for b in self.received[i]:
                    if b not in class_before_set:
                        class_before_set[b] = i
                        queue.append(b)
        return any_sent

    def _send_to(self, last_class: int) -> bool:
        """Send all that the path to this class can still carry. Was that anything?"""
        # Walk back to the start. Each focal set on the way moves mass from one class to the next.
        a, amount = self.set_before_class[last_class], self.room[last_class]
        increases, decreases = [(last_class, a)], []
        while (i := self.class_before_set[a]) is not None:
            amount = min(amount, self.received[i].get(a, 0))
            decreases.append((i, a))
            a = self.set_before_class[i]
            increases.append((i, a))
        amount = min(amount, self.unsent[a])
        if amount == 0:
            return False

        self.unsent[a] -= amount
        self.room[last_class] -= amount
        for i, a in increases:
            self.received[i][a] = self.received[i].get(a, 0) + amount
        for i, a in decreases:
            self.received[i][a] -= amount
            if self.received[i][a] == 0:
                del self.received[i][a]
        return True
