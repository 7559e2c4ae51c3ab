"""How often does each rule find the true degree? Simulate, and count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from polyteach.analysis.degree import criteria
from polyteach.analysis.degree.candidates import DEFAULT_MAX_DEGREE, candidates
from polyteach.analysis.differences.series import common_step
from polyteach.analysis.simulation.scores import Study, Tally
from polyteach.analysis.simulation.trials import SPLIT_RULES, Trials, TrueCurve
from polyteach.core.arguments import one_of, positive, probability, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import prepare
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit

Truth: TypeAlias = Sequence[float] | Callable[..., ArrayLike] | Fit
Selector: TypeAlias = str | Callable[[np.ndarray, np.ndarray], int]

NANDI_TRUTHS = {f"degree {q}": [2**i for i in range(q + 1)] for q in range(1, 6)}
NANDI_SIGMAS = (1, 2, 4, 7, 10)
NOISES: dict[str, Callable[[np.random.Generator, tuple[int, int]], np.ndarray]] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "exponential": lambda rng, shape: rng.standard_exponential(shape) - 1,
}  # each has mean 0 and variance 1
DEFAULT_SELECTORS = ("differences", *criteria.RULES, "loo")

BATCH_VALUES = 60_000  # so that a batch stays in the processor's cache
MAX_VALUES = 2_000_000_000
MAX_SPLIT_ROWS = 1000  # there may be as many folds, each with a column for every row
PROGRESS_VALUES = 10_000_000  # a smaller study ends before a bar could be read


def selection_study(
    truths: Truth | Iterable[Truth] | Mapping[str, Truth] | None = None,
    x: ArrayLike = range(1, 61),
    *,
    sigmas: float | Iterable[float] = NANDI_SIGMAS,
    noises: str | Iterable[str] = tuple(NOISES),
    runs: int = 10_000,
    selectors: Selector | Iterable[Selector] | Mapping[str, Selector] | None = None,
    max_degree: int = DEFAULT_MAX_DEGREE,
    alpha: float = criteria.ALPHA,
    gic_factor: float = criteria.GIC_FACTOR,
    seed: int = 0,
    progress: bool | None = None,
) -> Study:
    """Add noise to known curves `runs` times for each kind and level, and score the selectors.

    The defaults are Nandi's design of 750,000 runs.

    Parameters
    ----------
    truths : Truth or Iterable[Truth] or Mapping[str, Truth], optional
        One true curve, a list of them, or a dict that names them. Each is a list of coefficients
        with the constant first, a function of x, or a fit.
    x : array-like, default range(1, 61)
        Where y is observed.
    sigmas : float or Iterable[float], optional
        The noise's standard deviations.
    noises : str or Iterable[str], default tuple(NOISES)
        Any of "gaussian", "uniform" and "exponential".
    runs : int, default 10_000
        The number of samples for each truth, kind of noise and level.
    selectors : Selector or Iterable[Selector] or Mapping[str, Selector], optional
        Keys of `select_degree(…).choices`, "differences", or functions from x and y to a degree.
    max_degree : int, optional
        The highest degree that a selector may choose.
    alpha : float, optional
        The level of the F and chi-square tests.
    gic_factor : float, optional
        GIC's penalty for each term.
    seed : int, default 0
        The seed of the random numbers.
    progress : bool, optional
        Whether to show a progress bar; by default, only for a long study.

    Returns
    -------
    Study
        Each selector's scores.

    Examples
    --------
    >>> study = selection_study([1, 2, 4], sigmas=1, noises="gaussian", runs=200)
    >>> study.table.correct["differences"].item()
    1.0
    """
    design = prepare(x, np.zeros(np.shape(x)[:1]))
    design = design.take(np.argsort(design.single("A selection study"), kind="stable"))
    step, n = common_step(design.x[:, 0]), design.n
    rules = _read_selectors(
        selectors, n, step is not None, repeats=not np.diff(design.x[:, 0]).all()
    )
    levels = [positive(sigma, "A noise level") for sigma in _several(sigmas)]
    kinds = [one_of(kind, "A kind of noise", NOISES) for kind in _several(noises)]
    options = {
        "alpha": probability(alpha, "alpha"),
        "gic_factor": positive(gic_factor, "gic_factor"),
    }
    curves = _read_truths(truths)
    settings = list(product(curves, dict.fromkeys(kinds), dict.fromkeys(levels)))
    runs = whole_number(runs, "runs", least=2)
    if not 0 < (values := len(settings) * runs * n) <= MAX_VALUES:
        raise PolyteachError(
            f"{len(settings)} settings × {runs:,} runs × {n:,} rows make {values:,} values; a "
            f"study needs at least one, and the limit is {MAX_VALUES:,}."
        )

    models = {name: _model(design, name, truth, max_degree) for name, truth in curves.items()}
    rng, size = np.random.default_rng(whole_number(seed, "seed")), max(BATCH_VALUES // n, 1)
    own = any(map(callable, rules.values()))  # the user's functions keep the user's threads
    slow = values > PROGRESS_VALUES or (own and values > 200_000)
    tallies = {}
    with nullcontext() if own else one_thread():
        for name, kind, sigma in _tracked(settings, slow if progress is None else progress):
            truth, degree = models[name]
            tally = tallies[name, kind, sigma] = Tally(truth.fits, degree, step, list(rules))
            for start in range(0, runs, size):
                noise = sigma * NOISES[kind](rng, (n, min(size, runs - start)))
                tally.add(Trials(truth, noise, options), rules)
    return Study(runs, tallies)


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _read_selectors(given: Any, n: int, equally_spaced: bool, repeats: bool) -> dict[str, Any]:
    if given is None:
        given = [rule for rule in DEFAULT_SELECTORS if equally_spaced or rule != "differences"]
        given = [rule for rule in given if rule != "loo" or not repeats or n <= MAX_SPLIT_ROWS]
    rules = {}
    pairs = given.items() if isinstance(given, Mapping) else [(None, r) for r in _several(given)]
    for name, rule in pairs:
        rule = rule if callable(rule) else one_of(rule, "A selector", criteria.NAMES)
        name = str(name or getattr(rule, "__name__", rule))
        if name in rules:
            raise PolyteachError(f"Two selectors are called {name!r}. Name them in a dict.")
        if rule == "differences" and not equally_spaced:
            raise PolyteachError("Differences need equally spaced x. Leave out that selector.")
        if (rule in SPLIT_RULES or (rule == "loo" and repeats)) and n > MAX_SPLIT_ROWS:
            raise PolyteachError(f"x has {n:,} rows, but {rule} is limited to {MAX_SPLIT_ROWS:,}.")
        rules[name] = rule
    if not rules:
        raise PolyteachError('Give at least one selector, such as "bic".')
    return rules


def _read_truths(given: Any) -> dict[str, Any]:
    if given is None or isinstance(given, Mapping):
        return {str(name): truth for name, truth in (given or NANDI_TRUTHS).items()}
    truths = [given] if callable(given) else _several(given)
    if all(map(np.isscalar, truths)):
        truths = [truths]
    return {f"truth {k}": truth for k, truth in enumerate(truths, 1)}


def _model(design: Data, name: str, truth: Any, max_degree: int) -> tuple[TrueCurve, int | None]:
    """A truth fitted at every degree, and its own degree if it is a polynomial."""
    x = design.x[:, 0]
    if isinstance(truth, Fit):
        truth = truth.to_numpy().convert()
    try:
        curve = truth if callable(truth) else np.polynomial.Polynomial(np.array(truth, dtype=float))
    except (ValueError, TypeError):
        raise PolyteachError(f"{name} must be a list of coefficients or a function of x.") from None
    with np.errstate(all="ignore"):
        y = np.asarray(curve(x.copy()), dtype=float)
    if y.shape != x.shape or not np.isfinite(y).all():
        raise PolyteachError(f"{name} must give one finite value for each x.")
    fits = candidates(replace(design, y=y), max_degree)
    degree = curve.trim().degree() if isinstance(curve, np.polynomial.Polynomial) else None
    if fits.top < max(fits.wanted, degree or 0):
        raise PolyteachError(
            f"Degrees up to {max(fits.wanted, degree or 0)} are needed for {name}, but this x and "
            f"max_degree={max_degree} allow only {fits.top}. Change one of them."
        )
    return TrueCurve(fits), degree


def _tracked(settings: list[Any], show: bool) -> Iterable[Any]:
    if not show:
        return settings
    from rich.progress import track

    return track(settings, description="Simulating", transient=True)
