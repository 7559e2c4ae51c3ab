"""A candidate, and the reasons for a choice, in words."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

from polyteach.analysis.choice.comparing.posteriors import Candidate, choices, totals
from polyteach.core.formatting import listed
from polyteach.core.observations import Data

DEGREES = ["a constant", "a straight line", "a quadratic", "a cubic"]
CURVES = {
    "smoother": "a smooth curve",
    "exponential": "a curve that bends one way",
    "sigmoid": "an S-shaped curve",
    "broken line": "two straight lines that meet",
    "bell": "a bell-shaped curve",
    "step": "a step",
}
FAMILIES = {"binomial": "for the log odds", "poisson": "for the log of the mean"}
GROUPS = {
    "one": "shared by the groups",
    "parallel": "shifted for each group",
    "separate": "for each group",
}
NOISES = {
    "equal": "equal noise",
    "proportional": "noise proportional to the mean",
    "power": "noise that grows as a power of the mean",
    "two-part": "noise that is partly constant and partly proportional",
    "fanning": "noise that is wider in some places than in others",
    "ar1": "noise that carries over from one row to the next",
    "subjects": "noise that a subject's rows share",
    "overdispersed": "more scatter than counts have by chance",
}
PLAIN = {"curve": "polynomial", "y_scale": "linear", "noise": "equal"}
DEPARTURES = {
    "curve": "a polynomial",
    "x_scale": "x on its own scale",
    "y_scale": "y on its own scale",
    "noise": "equal, independent noise",
}


def described(choices: dict[str, Any], data: Data) -> str:
    """Such as "a straight line in log(dose) for log(y), with equal noise"."""
    degree, names = choices["degree"], [data.names[v] for v in data.numeric]
    if degree is None:
        words = [CURVES[choices["curve"]]]
    elif degree == 1 and len(names) > 1:
        words = ["a plane"]
    else:
        words = [DEGREES[degree] if degree < len(DEGREES) else f"a polynomial of degree {degree}"]
    pairs = zip(names, choices["x_scale"], strict=True)
    if scaled := [f"{scale}({name})" for name, scale in pairs if scale != "linear"]:
        words.append(f"in {listed(scaled)}")
    if choices["y_scale"] != "linear":
        words.append(f"for {choices['y_scale']}({data.response})")
    words += [FAMILIES[choices["family"]]] if choices["family"] != "normal" else []
    text = " ".join(words) + (f", {GROUPS[choices['curves']]}" if data.groups else "")
    if not names:
        text = "one mean for all groups" if choices["curves"] == "one" else "a mean for each group"
    if choices["family"] != "normal" and choices["noise"] == "equal":
        return text + ", with the scatter of counts" * (choices["family"] == "poisson")
    if choices["noise"] == "power" and choices["y_scale"] == "log":
        return f"{text}, with noise that grows more slowly than the mean, if at all"
    if choices["noise"] == "subjects":
        return f"{text}, with noise that the rows of one {data.spec.subject} share"
    return f"{text}, with {NOISES[choices['noise']]}"


def percent(share: float) -> str:
    """A probability that is never rounded to certainty.

    >>> percent(0.5), percent(0.9999), percent(1e-9)
    ('50%', 'over 99%', 'under 1%')
    """
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def reasons(
    best: dict[str, Any], candidates: list[Candidate], data: Data, given: Set[str], drifts: bool
) -> str:
    """What was chosen, and the probability of each plain choice that lost. Where the noise
    `drifts` down the table, a test that allows for that had the last word on the degree."""

    def share(key: str, value: Any) -> str:
        # What is equal noise on one scale is not on another.
        kin = [c for c in candidates if key != "noise" or choices(c)["y_scale"] == best["y_scale"]]
        found = totals(kin, lambda c: choices(c)[key] == value)
        return percent(found.get(True, 0.0) / sum(found.values()))

    plain = PLAIN | {"x_scale": ("linear",) * len(data.numeric)}
    lost = [key for key in DEPARTURES if best[key] != plain[key] and key not in given]
    text = f"Of the models compared, the data favour {described(best, data)}."
    if lost:
        why = [f"{share(key, plain[key])} for {DEPARTURES[key]}" for key in lost]
        return f"{text} They leave a probability of {listed(why)}."
    if not data.numeric:
        return f"{text} Its probability is {share('curves', best['curves'])}."
    higher = totals(candidates, lambda c: choices(c)["degree"] not in range(best["degree"] + 1))
    if drifts and higher.get(True, 0.0) > sum(higher.values()) / 2:
        return f"{text} A further bend is no more than neighbouring rows that err alike could give."
    return f"{text} That degree has a probability of {share('degree', best['degree'])}."
