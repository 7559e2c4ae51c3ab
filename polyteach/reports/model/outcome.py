"""Everything that a report finds out, each part computed once and on first use."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polyteach.analysis.calibration.detection import DetectionLimits
from polyteach.analysis.calibration.inverse import Calibration, calibrate
from polyteach.analysis.calibration.standards import Recovery, read_back
from polyteach.analysis.conditioning.conditioning import Conditioning
from polyteach.analysis.elimination.elimination import Elimination, eliminate
from polyteach.analysis.experiments.best_setting import BestSetting
from polyteach.analysis.shape.surfaces import Surface, surface
from polyteach.analysis.shape.turning import TurningPoints
from polyteach.core.errors import PolyteachError, collected_warnings
from polyteach.core.formatting import listed
from polyteach.core.forms.coefficients import Coefficients
from polyteach.core.inference.group_comparison import GroupComparison
from polyteach.core.inference.hypotheses import f_test
from polyteach.core.polynomial import Fit
from polyteach.core.terms import terms_for, two_valued
from polyteach.reports.checks.check import Check
from polyteach.reports.checks.curve_checks import lack_of_fit_check, pattern_check
from polyteach.reports.checks.noise_checks import noise_checks
from polyteach.reports.checks.row_checks import single_rows
from polyteach.reports.model import derived
from polyteach.reports.model.quantities import Quantities

SLIGHT = 0.01  # a model that explains less than this is of no use for predicting a row
MOST_SETTINGS = 7  # of one factor in a designed experiment
MOST_SEARCHED = 12  # predictors, for a best setting


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Quantities):
    """The numbers behind a report. Its words and sections are made from this alone."""

    unknowns: pd.DataFrame | None = None  # the table of samples to calibrate

    @property
    def polynomial(self) -> bool:
        """Whether `fit` is what describes the data, and not a smoother or a step."""
        return self.model.kind == "polynomial"

    @property
    def title(self) -> str:
        """The one given, or else "y against x"."""
        given = (self.options.title or "").strip()
        return given or f"{self.options.y} against {listed(self.options.x)}"

    @property
    def is_plain(self) -> bool:
        """Whether the model is a least-squares polynomial with no scales and equal noise."""
        spec = self.fit.data.spec
        scales = {spec.link_name, *(p.scale for p in spec.predictors)}
        equal = self.model.chosen["noise"] in ("equal", "subjects")
        return self.polynomial and equal and scales == {"linear"}

    @property
    def predicts_rows(self) -> bool:
        """Whether an interval for a new row says anything: not for exact data, or a yes or no."""
        spec = self.fit.data.spec
        return not self.model.exact and (spec.family != "binomial" or spec.trials is not None)

    @cached_property
    def verdict(self) -> str:
        """One of "constant", "exact", "poor", "none", "slight" and "clear"."""
        if self.model.exact:
            return "exact" if np.ptp(self.fit.data.y) else "constant"
        if not self.model.adequate:
            return "poor"
        if not self.model.related:
            return "none"
        return "slight" if self.explained < SLIGHT else "clear"

    @cached_property
    def explained(self) -> float:
        """The share of y's variation about its mean, on its scale; or that of the deviance."""
        return derived.explained(self.model)

    @cached_property
    def basis(self) -> str:
        """The basis of `coefficients`: "raw", or "scaled" if raw powers overflow."""
        try:
            self.fit.coef + self.fit.stderr
        except PolyteachError:
            return "scaled"
        return "raw"

    @cached_property
    def coefficients(self) -> Coefficients:
        """Those of `fit`, with their uncertainty."""
        return self.fit.in_basis(self.basis)

    @cached_property
    def conditioning(self) -> Conditioning | None:
        """How alike the terms are, for a complete polynomial without groups."""
        solution, data = self.fit.solution, self.fit.data
        complete = solution.basis.terms == solution.basis.products
        plain = not (data.factors or data.spec.season or solution.data.lag)
        return Conditioning(solution) if complete and plain else None

    @cached_property
    def turning(self) -> TurningPoints | None:
        """With one numeric predictor, the turns that the data bear out."""
        if len(self.fit.data.numeric) != 1:
            return None
        return derived.turns(self.model, self.options.level, self.options.polynomial)

    @cached_property
    def surface(self) -> Surface | None:
        """With several numeric predictors, the surface."""
        return surface(self.fit) if len(self.fit.data.numeric) > 1 else None

    @cached_property
    def designed(self) -> bool:
        """Whether the rows look like the runs of an experiment: a few settings of each factor."""
        data = self.fit.data
        most = min(MOST_SETTINGS, max(0.75 * data.n, 3))
        few = all(len(np.unique(data.x[:5000, v])) <= most for v in data.numeric)
        return few and 1 < len(data.numeric) <= MOST_SEARCHED and not data.spec.season

    @cached_property
    def best_settings(self) -> list[BestSetting]:
        """A sure peak or low. For an unsure one, or an experiment: the highest and the lowest."""
        surface, level, data = self.surface, self.options.level, self.fit.data
        if (
            not surface
            or not self.fit.degree
            or data.spec.season
            or len(data.numeric) > MOST_SEARCHED
        ):
            return []
        point, extrema = surface.stationary, {"maximum": "highest", "minimum": "lowest"}
        goal = extrema.get(point.kind) if point and point.inside else None
        sure = point and (point.certain or self.model.exact)
        if goal and sure and not (best := surface.best(goal, level)).on_boundary:
            return [best]
        return [surface.best(each, level) for each in extrema.values() if goal or self.designed]

    @cached_property
    def grouping(self) -> list[int]:
        """The predictors that only split the rows: factors, and among several, the two-valued."""
        return sorted([*self.fit.data.groups, *two_valued(self.fit.data)])

    @cached_property
    def group_surfaces(self) -> list[Surface]:
        """The surface of each group, if one column has a few; or else the one at the medians."""
        if self.surface and len(self.grouping) == 1 and self.fit.degree > 1:
            return self.surface.levels(self.grouping[0], 2)[:12]
        return [self.surface] if self.surface else []

    @cached_property
    def groups(self) -> GroupComparison | None:
        """The tests of one curve against parallel and separate ones, where rows allow them."""
        if self.fit.data.groups and self.polynomial and not self.model.exact:
            with suppress(PolyteachError):
                return self.fit.compare_groups()
        return None

    @cached_property
    def predictor_pvalues(self) -> list[float]:
        """For each predictor, the test that every term holding it can go."""
        fit = self.fit
        held = [[term for term in fit.terms if term[v]] for v in range(len(fit.data.names))]
        pvalues = [1.0] * len(held)
        for v, terms in enumerate(held):
            with suppress(PolyteachError):  # there are no such terms, or too few subjects
                pvalues[v] = f_test(fit, tuple(terms)).pvalue
        return pvalues

    @cached_property
    def checked(self) -> Fit:
        """The fit whose residuals are checked: `fit`, or the mean of a smoother's residuals."""
        return self.fit if self.polynomial else derived.residual_fit(self.model)

    @cached_property
    def _single_rows(self) -> tuple[Check, pd.DataFrame]:
        return single_rows(self.checked, missed=not self.model.adequate)

    @cached_property
    def checks(self) -> list[Check]:
        """The residual checks, each with its `name`, `status`, `text` and `numbers`."""
        if self.model.exact:
            return []
        repeats = lack_of_fit_check(self.checked, self.model.shared_error)
        noise = noise_checks(self.model, self.checked, self.options.sd is not None)
        return [pattern_check(self.model), repeats, *noise, self._single_rows[0]]

    @property
    def influential(self) -> pd.DataFrame:
        """The rows that matter most."""
        return pd.DataFrame() if self.model.exact else self._single_rows[1]

    @cached_property
    def predictions(self) -> pd.DataFrame | None:
        """At the points asked for: fit, lower and upper for the curve, new_lower and new_upper
        for a new row, and extrapolated. A smoother gives no numbers beyond the data."""
        if (at := self.options.at) is None:
            return None
        model, level, x = self.model, self.options.level, self.fit.data.encode(at)
        new = model.interval_at(x, "prediction", level)
        table = model.interval_at(x, "confidence", level)
        table = table.assign(new_lower=new.lower, new_upper=new.upper)
        table.loc[model.withheld(at), table.columns != "extrapolated"] = np.nan
        return table.assign(at=pd.DataFrame(at).to_dict("records"))

    @cached_property
    def _calibration(self) -> tuple[Calibration | None, list[str]]:
        given = self.options
        measured = given.calibrate if self.unknowns is None else self.unknowns
        if measured is None:
            return None, []
        repeats = None if given.repeats == 1 else given.repeats
        with collected_warnings() as notes:
            return calibrate(self.model, measured, given.level, repeats=repeats), notes

    @property
    def calibration(self) -> Calibration | None:
        """x for each measured y that was asked about."""
        return self._calibration[0]

    @property
    def notes(self) -> list[str]:
        """What was warned of while the files were read."""
        return [*self.source.notes, *self._calibration[1]]

    @cached_property
    def limits(self) -> list[DetectionLimits]:
        """For a calibration: the limits of detection at the report's level, and at 99%."""
        if self.calibration is None and not self.options.limits:
            return []
        try:
            return derived.limits(self.model, self.options)
        except PolyteachError:
            if self.options.limits:
                raise
            return []

    @cached_property
    def recovery(self) -> Recovery | None:
        """For a calibration: the standards, read back from the curve."""
        if (self.calibration or self.options.limits) and self.fit.n <= derived.MOST_STANDARDS:
            with suppress(PolyteachError):
                return read_back(self.model)
        return None

    @cached_property
    def elimination(self) -> Elimination | None:
        """If asked for, backward elimination from `fit`, or from degree 1 if that is more."""
        if not self.options.eliminate:
            return None
        fit = self.fit
        return eliminate(fit if fit.degree else fit.refit(terms_for(fit.data, 1)))
