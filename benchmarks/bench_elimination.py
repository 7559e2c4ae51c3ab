"""Backward elimination"""

from functools import partial

import numpy as np
from statsmodels.regression.linear_model import OLS

import polyteach as pt
from benchmarks.harness import Row, in_turn, seconds
from polyteach.core.terms import all_terms


def refit_loop(x, y, degree, hierarchy):
    """The usual way: build the columns once, then refit after each removal."""
    terms = list(all_terms(x.shape[1], degree))
    design = np.column_stack([np.prod(x ** np.array(term), axis=1) for term in terms])
    while True:
        powers, p = np.array(terms), OLS(y, design).fit().pvalues
        p[0] = 0
        if hierarchy:
            p[(powers[:, None] <= powers).all(axis=2).sum(axis=1) > 1] = 0
        if p.max() <= 0.05:
            return tuple(terms)
        del terms[p.argmax()]
        design = np.delete(design, p.argmax(), axis=1)


def compare(rows, predictors, hierarchy, ratio):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, (rows, predictors))
    y = 1 + x[:, 0] * x[:, 1] - (x**2).sum(axis=1) + rng.normal(size=rows)

    def ours():
        return pt.eliminate(x, y, degree=4, hierarchy=hierarchy).fit.terms

    def theirs():
        return refit_loop(x, y, 4, hierarchy)

    assert ours() == theirs()
    kind = "hierarchical" if hierarchy else "classical"
    work = f"From {len(all_terms(predictors, 4))} terms, {rows:,} rows, {kind}"
    time, peer = in_turn(ours, theirs, repeats=9 if rows <= 1000 else 1)
    return Row(work, time, "statsmodels refit loop", peer, ratio=ratio)


def wide():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, (3000, 9))
    y = 1 + x[:, 0] * x[:, 1] - (x**2).sum(axis=1) + rng.normal(size=3000)
    for kind in ("hierarchical", "classical"):
        run = partial(pt.eliminate, x, y, degree=4, hierarchy=kind == "hierarchical")
        result = run()
        assert np.allclose(result.models[-1].table.t, result.fit.tvalues)  # a fresh fit's
        time = seconds(lambda run=run: run().fit, 3, warm_up=False)
        yield Row(f"From {len(result.full.terms)} terms, 3,000 rows, {kind}", time, limit=2)


def bootstrap():
    oil = pt.datasets.oil().to_numpy()
    x, y = oil[:, :2] / oil[:, :2].max(axis=0), oil[:, 2]
    resamples = np.random.default_rng(0).integers(len(y), size=(200, len(y)))
    ours = seconds(lambda: pt.eliminate(x, y, degree=4).bootstrap(200))
    theirs = seconds(lambda: [refit_loop(x[r], y[r], 4, True) for r in resamples], repeats=1)
    return Row("200 resamples from 15 terms, 1,000 rows", ours, "the same loop", theirs, ratio=2)


def run():
    yield compare(10_000, 4, hierarchy=True, ratio=20)
    yield compare(10_000, 4, hierarchy=False, ratio=20)
    yield compare(1000, 2, hierarchy=False, ratio=4)
    yield from wide()
    yield bootstrap()
