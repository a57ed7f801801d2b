"""The four readings of entropy and gap (Section 8, Table 4)."""

import numpy as np
from numpy.typing import NDArray

from ._input.listed import CountsLike, as_listed
from ._input.parameters import as_parameter
from .counts import entropy
from .gap import entropy_gap
from .models import Model
from .sets.answers import center_of
from .sets.credal_set import CredalSet

# In the order of Table 4: (H, gap) is (low, low), (low, high), (high, low), (high, high).
READINGS = ("confident", "possibly overconfident", "ambiguous", "ambiguous and cautious")


def diagnose(
    counts: CountsLike | CredalSet,
    model: Model | None = None,
    *,
    entropy_threshold: float,
    gap_threshold: float,
    k: int | None = None,
    base: float | None = None,
) -> str | NDArray[np.object_]:
    """Read the entropy H(p̂) and the gap together, as Table 4 does (Section 8).

    With a low entropy, a sample is "confident" if its gap is low, and "possibly overconfident" if
    it is high. With a high entropy, it is "ambiguous", or "ambiguous and cautious".

    Parameters
    ----------
    counts : array_like, mapping, sparse rows or CredalSet
        One sample, a batch or a credal set, as for `entropy_gap`.
    model : callable, optional
        What turns counts into a credal set, such as `IDM(s=1)`. It is required with counts.
    entropy_threshold, gap_threshold : float
        A value is high when it exceeds its threshold. The paper gives none, so there are no
        defaults.
    k : int, optional
        The number of all classes, if the counts do not list them all.
    base : float, optional
        The base of the logarithm in both thresholds, as 2 for bits. By default they are in nats.

    Returns
    -------
    str or ndarray
        One of `READINGS` for each row.

    Examples
    --------
    >>> from epigap import IDM
    >>> diagnose([9, 1, 0], IDM(), entropy_threshold=0.5, gap_threshold=0.1)
    'possibly overconfident'
    """
    if isinstance(counts, CredalSet):
        gap, H = entropy_gap(counts, model, k=k, base=base), entropy(center_of(counts), base=base)
    else:
        listed = as_listed(counts, k)
        gap, H = entropy_gap(listed, model, base=base), entropy(listed, base=base)
    is_high_entropy = as_parameter(entropy_threshold, "entropy_threshold") < H
    is_high_gap = as_parameter(gap_threshold, "gap_threshold") < gap
    return np.array(READINGS, dtype=object)[2 * is_high_entropy + is_high_gap]
