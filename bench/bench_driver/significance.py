"""Whether repeated measurements lie above a threshold by more than luck."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev


def student_tail(t: float, freedom: int) -> float:
    """The chance that Student's t exceeds `t`, by the finite series for whole degrees."""
    angle = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    central = math.sin(angle) * total
    if odd:
        central = (central + angle) * 2 / math.pi
    return max(0.0, (1 - central) / 2)


def p_above(samples: Sequence[float], threshold: float) -> float:
    """The one-sided p-value against a true mean of at most `threshold`."""
    excess = fmean(samples) - threshold
    error = stdev(samples) / math.sqrt(len(samples))
    if error == 0:
        return 0.0 if excess > 0 else 1.0
    return student_tail(excess / error, len(samples) - 1)


def holm(p_values: Mapping[str, float], risk: float) -> set[str]:
    """The significant names, such that the chance of any false one is at most `risk`."""
    significant = set()
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        if p_values[name] > risk / (len(p_values) - rank):
            break
        significant.add(name)
    return significant
