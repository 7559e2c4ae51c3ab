"""The finding in plain words: a headline, a short account, and what to beware of."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import fill

import numpy as np

from polyteach.analysis.choice.phrases import percent as probability
from polyteach.analysis.choice.winner import RELATED
from polyteach.core.formatting import count, listed
from polyteach.core.forms.display import aliasing_note
from polyteach.reports.checks.check import TO_TRUST
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.text.curve_account import curve_account, rate_sentence
from polyteach.reports.text.group_account import means_account
from polyteach.reports.text.language import model_name, number, percent, rough
from polyteach.reports.text.surface_account import surface_account

WIDTH, BREAK = 88, "\n"
WEAK = 0.25  # a model that explains less than this leaves most to other causes
FEW = 3  # residual degrees of freedom


@dataclass(frozen=True)
class Finding:
    """What a report concludes."""

    headline: str  # in one sentence
    account: str  # the main numbers, and on a line of its own, the model that they come from
    cautions: list[str]  # what to beware of

    @property
    def lines(self) -> list[str]:
        """The finding for a terminal."""
        warnings = (fill(f"! {text}", WIDTH, subsequent_indent="  ") for text in self.cautions)
        paragraphs = (fill(text, WIDTH) for text in self.account.splitlines())
        return [self.headline, *paragraphs, *warnings]


def finding(found: Outcome) -> Finding:
    tell = {"constant": _constant, "none": _nothing, "poor": _poor}.get(found.verdict, _related)
    headline, *sentences = tell(found)
    account = " ".join(filter(None, sentences)).replace(f" {BREAK} ", BREAK).strip()
    return Finding(headline, account, [*filter(None, _cautions(found))])


def _related(found: Outcome) -> list[str]:
    model, data = found.model, found.fit.data
    tell = surface_account if found.surface else curve_account if data.numeric else means_account
    headline, *shape = tell(found)
    if model.exact:
        scaled = [p.symbol for p in (*data.predictors, data.spec.response) if p.scale != "linear"]
        within = f" in {listed(scaled)}" if scaled else ""
        passes = f"A {model_name(found.fit)}{within} passes exactly through the {data.n:,} rows."
        return [f"{headline}.", passes, *shape]
    chosen = "" if found.options.polynomial else model.summary
    rest = [*shape, BREAK, chosen, _quality(found)]
    if found.verdict == "slight":
        why = "So many rows can detect the effect, but it is of no use for predicting a single row."
        return [f"{headline}, but very slightly.", *rest, why]
    weak = found.explained < WEAK and data.spec.family == "normal"
    return [headline + (", amid wide scatter." if weak else "."), *rest]


def _quality(found: Outcome) -> str:
    fit, spec = found.fit, found.fit.data.spec
    subject = f"The {model_name(fit)}" if found.options.polynomial else "The model"
    what = f"variation in {spec.response.symbol}" if spec.family == "normal" else "deviance"
    text = f"{subject}, fitted to {fit.n:,} rows, accounts for {percent(found.explained)} of the "
    return f"{text}{what}. {_noise(found)}".strip()


def _noise(found: Outcome) -> str:
    fit, spec = found.checked, found.fit.data.spec
    if spec.family != "normal":
        return ""
    if (noise := fit.estimation.noise) and spec.noise != "ar1":
        return noise.model.describe(fit.sigma, noise.theta)
    if found.polynomial and spec.response.scale == "log" and fit.data.weights is None:
        return f"The residual standard deviation is about {rough(100 * fit.sigma)}% of the curve."
    if fit.data.weights is not None or fit.data.spec.response.scale != "linear":
        return ""
    return f"The residual standard deviation is {found.amount(fit.sigma, fit.sigma)}."


def _constant(found: Outcome) -> list[str]:
    data = found.fit.data
    return [
        f"{data.response} does not vary.",
        f"It is {found.amount(data.own_y[0], 0)} in all {data.n:,} rows, so there is nothing for "
        f"{listed(data.names)} to explain.",
    ]


def _nothing(found: Outcome) -> list[str]:
    model, fit, data = found.model, found.fit, found.fit.data
    names = [p.name for p in data.predictors if not p.block]
    xs = names[0] if len(names) == 1 else f"the predictors ({listed(names)})"
    headline = f"No clear relationship between {data.response} and {xs}."
    middle = np.median(data.x, axis=0, keepdims=True).round() if data.factors else data.x[:1]
    level = fit.interval_at(middle, "confidence", found.options.level).iloc[0, :3]
    typical = "mean" if data.spec.response.scale == "linear" else "median"
    mean = f"The {typical} of {data.response} is {found.estimated(*level)}."
    if found.options.polynomial and len(fit.terms) == 1:
        return ["Only the mean was fitted, as asked.", mean]
    if found.options.polynomial:
        opening = (
            f"The {model_name(fit)} that was asked for accounts for {percent(found.explained)} of "
            "the variation, which chance could well give."
        )
    elif model.probability >= RELATED:  # but not by the test that allows for dependence
        opening = (
            f"If these {data.n:,} rows were independent they would show one. But neighbouring rows "
            "are alike, and allowing for that, chance could well give the pattern."
        )
    else:
        opening = (
            f"No model describes these {data.n:,} rows convincingly better than a constant: the "
            f"probability of a relationship is {probability(model.probability)}."
        )
    drift = "Neighbouring rows are alike, and such noise can wander far with no trend at all."
    bound = "That does not prove that there is none."
    if len(model.shapes) == 1:
        rate = model.shapes[0].rate
        opener = "There is a hint of one" if rate.lower * rate.upper > 0 else bound[:-1]
        bound = f"{opener}. {rate_sentence(found, rate, 'Along a straight line')}"
    anyway = "To fit a curve regardless, set the option degree."
    return [
        headline,
        opening,
        bound,
        drift * (model.chosen["noise"] == "ar1"),
        mean * (len(fit.terms) == 1),
        anyway * (not found.options.polynomial and data.n < TO_TRUST),
    ]


def _poor(found: Outcome) -> list[str]:
    return [
        "The model that was asked for fits these data badly.",
        f"The {model_name(found.fit)} accounts for {percent(found.explained)} of the variation, "
        f"but it misses a pattern: the data clearly favour {found.model.favourite}.",
        "Its intervals do not hold. Leave the model to the report to get ones that do.",
        *(rate_sentence(found, shape.rate, "On average") for shape in found.model.shapes[:1]),
    ]


def _cautions(found: Outcome) -> list[str]:
    model, fit = found.model, found.fit
    cautions = [suspect_rows(found), *found.notes, _codes(found)]
    cautions.append(aliasing_note(fit) if fit.aliased else "")
    if (missing := len(fit.data.dropped)) > max(0.1 * fit.n, 2):
        cautions.append(f"{count(missing, 'row')} could not be used, for missing values.")
    if model.exact:
        few = f"Only {count(fit.df_resid, 'row')} put{'s' * (fit.df_resid == 1)} that to the test."
        return [*cautions, few * (fit.df_resid < FEW and found.verdict == "exact")]
    if fit.n < TO_TRUST or (found.polynomial and fit.df_resid < 2 * FEW):
        spent = f" for {len(fit.terms)} terms" * (len(fit.terms) > 3 and found.polynomial)
        cautions.append(
            f"With only {fit.n} rows{spent}, little is known: other models may fit as well, "
            "and the assumptions behind the intervals can hardly be checked."
        )
    if fit.degree == found.options.max_degree and found.polynomial and fit.degree > 1:
        cautions.append(f"Degree {fit.degree} is the highest that was tried.")
    if found.verdict == "poor":  # the missed pattern sets off the other checks too
        return cautions
    raised = {check.name: check.caution for check in found.checks}
    if found.influential.outlier.sum() == 1 and raised["Influential rows"]:
        raised.pop("Shape of the noise", None)  # that one row is the cause
    return [*cautions, *raised.values()]


def suspect_rows(found: Outcome) -> str:
    """The gross errors, if there are any, and what was done with them."""
    model, sentences = found.model, []
    fate = "set aside as" if model.set_aside else "kept, as asked, but looks like"
    for row in model.suspects:
        sentences.append(
            f"Row {row.row} was {fate} a gross error: its {found.fit.data.response} is "
            f"{number(row.value, 0, 8)}, where the other rows predict "
            f"{found.amount(row.expected, (row.upper - row.lower) / 4)}."
        )
    if model.set_aside:
        it = "them" if len(sentences) > 1 else "it"
        sentences.append(
            f"Check {it} against your records. To keep {it}, set the option keep_outlier."
        )
    return " ".join(sentences)


def _codes(found: Outcome) -> str:
    data, sentences = found.fit.data, []
    for name in set(found.model.codes) & set(data.names):
        if data.predictors[data.names.index(name)].levels:
            sentences.append(f"{name} looks like codes for groups, and was treated as groups.")
        elif name not in (data.names[v] for v in found.grouping):
            sentences.append(
                f"{name} was treated as a quantity, but looks like codes for groups. "
                "If it is, name it in the option groups."
            )
    return " ".join(sorted(sentences))
