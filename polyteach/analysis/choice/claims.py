"""What is sure about a curve's shape, from curves drawn from the model average."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

SURE = 0.98  # the share of the draws in which a rise or a fall must appear
SLIGHT = 0.03  # of its height: a flexible curve ripples, so a smaller move is none
NOTHING = 0.001  # and so are any curve's by less than this
EVERY = 3  # moves are sought at every so many values of x
LEVEL_HEIGHT, LEVEL_WIDTH = 0.1, 0.3  # a level stretch, in shares of the move beside it


class Estimate(NamedTuple):
    """A value and its interval."""

    value: float
    lower: float
    upper: float


class SureTurn(NamedTuple):
    """A sure "maximum" or "minimum"."""

    kind: str
    x: Estimate
    y: Estimate


class Rate(NamedTuple):
    """The average rate of change across the data, and its interval.

    `kind` is "slope" (in y for a unit of x), "percent" (of y for a unit of x), "power" (the
    exponent of x) or "doubling" (in y for a doubling of x).
    """

    kind: str
    value: float
    lower: float
    upper: float


class Shape(NamedTuple):
    """One group's curve: its `moves` in order, each "rises", "falls" or "level"."""

    group: str | None
    moves: tuple[str, ...]
    turns: tuple[SureTurn, ...]
    rate: Rate


class Jump(NamedTuple):
    """Where y jumps, and its level on each side."""

    place: Estimate
    before: Estimate
    after: Estimate
    sloping: bool  # whether the two sides share a slope, and are not level


def estimate(value: float, draws: np.ndarray, level: float) -> Estimate:
    """A value, with this middle share of the draws."""
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(float(value), float(min(lower, value)), float(max(upper, value)))


def sure_moves(centre: np.ndarray, draws: np.ndarray, flexible: bool) -> list[tuple[int, int, int]]:
    """The longest run of sure rises and falls in turn: each one's start, end and sign.

    Taking the move that ends first always leaves the most room for the others.
    """
    change = centre - centre[:, None]
    rises = np.array([np.mean(draws > column[:, None], axis=0) for column in draws.T])
    least = (SLIGHT if flexible else NOTHING) * np.ptp(centre)
    signs = ((rises >= SURE) & (change > least)).astype(int)
    signs = np.triu(signs - signs.T)
    moves: list[tuple[int, int, int]] = []
    for end in range(len(centre)):
        _, since, last = moves[-1] if moves else (0, 0, 0)
        starts = since + np.flatnonzero(
            (signs[since:end, end] != 0) & (signs[since:end, end] != last)
        )
        if len(starts):
            moves.append((int(starts[-1]), end, int(signs[starts[-1], end])))
    return moves


def moves_and_turns(
    x: np.ndarray, centre: np.ndarray, draws: np.ndarray, flexible: bool, level: float
) -> tuple[tuple[str, ...], tuple[SureTurn, ...]]:
    """The shape in words, and its turns."""
    moves = [
        (a * EVERY, b * EVERY, s)
        for a, b, s in sure_moves(centre[::EVERY], draws[:, ::EVERY], flexible)
    ]
    if not moves:
        return ("level",), ()
    turns, places = [], [0]
    for i, (start, _, sign) in enumerate(moves[:-1]):
        stretch = slice(max(start, places[-1]), moves[i + 2][0] + 1 if i + 2 < len(moves) else None)
        places.append(stretch.start + int(np.argmax(sign * centre[stretch])))
        where, height = _peaks(x[stretch], sign * np.vstack([centre, draws])[:, stretch])
        kind = "maximum" if sign > 0 else "minimum"
        turns.append(
            SureTurn(
                kind,
                estimate(where[0], where[1:], level),
                estimate(sign * height[0], sign * height[1:], level),
            )
        )
    words = ["rises" if sign > 0 else "falls" for *_, sign in moves]
    tail = slice(places[-1], None)
    if _levels_off(x[tail], moves[-1][2] * centre[tail]):
        words.append("level")
    head = slice(places[1] if turns else None, None, -1)
    early = np.searchsorted(x, x[0] + LEVEL_WIDTH / 2 * np.ptp(x[head]))
    gains = moves[0][2] * (draws[:, early] - draws[:, 0])
    slow = np.mean(gains > NOTHING * np.ptp(centre)) >= SURE  # as growth starts
    if _levels_off(x[head], -moves[0][2] * centre[head]) and not slow:
        words.insert(0, "level")
    return tuple(words), tuple(turns)


def average_rate(ends: np.ndarray, change: Estimate, x_log: bool, y_log: bool) -> Rate:
    """From the `change` in y, or in its logarithm, between the two `ends` of x."""
    rates = np.array(change) / (np.log(ends[1] / ends[0]) if x_log else ends[1] - ends[0])
    if x_log:
        kind, rates = ("power", rates) if y_log else ("doubling", rates * np.log(2))
    else:
        kind, rates = (
            ("percent", 100 * np.expm1(rates.clip(max=600))) if y_log else ("slope", rates)
        )
    return Rate(kind, *rates.tolist())


def _levels_off(x: np.ndarray, rising: np.ndarray) -> bool:
    """Whether a rise comes close to its top while much of its width remains."""
    near = rising >= rising.max() - LEVEL_HEIGHT * (rising.max() - rising[0])
    return bool(abs(x[-1] - x[near.argmax()]) >= LEVEL_WIDTH * np.ptp(x))


def _peaks(x: np.ndarray, curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's highest point, from a parabola through the three values around it."""
    top, each = curves.argmax(axis=1), np.arange(len(curves))
    middle = np.clip(top, 1, len(x) - 2)
    (a, b, c), (p, q, r) = x[middle + np.c_[-1:2]], curves[each, middle + np.c_[-1:2]]
    left, right = (q - p) / (b - a), (r - q) / (c - b)
    bend = (right - left) / (c - a)
    inside = (top == middle) & (bend < 0)
    where = np.where(inside, (a + b - left / np.where(inside, bend, np.inf)) / 2, x[top])
    height = p + (where - a) * (left + bend * (where - b))
    return where, np.where(inside, height, curves[each, top])
