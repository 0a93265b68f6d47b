"""The report, section by section."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cookbook.engine.showing import number, typeset
from cookbook.figures import Figure, quantities
from cookbook.figures.vega import vega_lite
from cookbook.fitting._outputs import summaries
from cookbook.fitting.behaviour import behaviour
from cookbook.fitting.recovery import Recovery
from cookbook.fitting.report import figures
from cookbook.fitting.report.explorer import asset, explorer
from cookbook.fitting.report.markup import Html, definitions, folded, joined, paragraph, table, tag
from cookbook.fitting.report.methods import equation_rows, methods, prior_rows
from cookbook.fitting.results import CREDIBLE, Results
from cookbook.fitting.verdicts import (
    capital,
    cautions,
    featured,
    group_findings,
    is_active,
    verdict,
)

COLUMNS = {
    "Log Bayes factor": "Evidence summed over subjects, against the best model. Below −3 is "
    "strong evidence against. Evidence already charges for extra parameters.",
    "Posterior": "The model's probability, if everyone uses the same one. One extreme subject "
    "can sway it.",
    "Share of subjects": "How common the model is, if people differ.",
    "Protected exceedance": "The probability that it is the commonest, allowing for chance. "
    "The verdict rests on this, and a win takes 0.95.",
    "Per choice": "The log-likelihood of a choice, averaged over subjects. Nearer 0 is better.",
    "Held out": "The same for each second half, after fitting only the first.",
}
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
OPENING = (
    '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
)


class Report:
    """The words are written at once. `specs` lists the Vega-Lite figures that they wait for."""

    def __init__(self, result: Results, recovery: Recovery | None = None) -> None:
        self.result, self.recovery, self.verdict = result, recovery, verdict(result)
        self.titles = {name: capital(m.candidate.title) for name, m in result.models.items()}
        self.specs: list[dict[str, Any]] = []
        sections = {
            "Which model explains the choices?": self._models(),
            "Do the models behave like the subjects?": self._behaviour(),
            "What are the parameters?": self._parameters(),
            "Do the groups differ?": self._groups(),
            "Could this design find the truth?": self._recovery(),
            "Audit any trial": self._audit(),
            "Methods": self._methods(),
        }
        bodies = {title: joined(parts) for title, parts in sections.items()}
        written = (tag("section", tag("h2", title), body) for title, body in bodies.items() if body)
        self._main = tag("main", tag("header", *self._header()), *written)

    def html(self, drawings: list[str]) -> str:
        """The whole file, given each of `specs` as SVG."""

        def drawn(place: re.Match[str]) -> str:
            """Vega's names for clip paths depend on what it drew before, and may repeat."""
            names: dict[str, int] = {}
            return re.sub(
                r'( id="|"url\(#)(\w+)',
                lambda use: f"{use[1]}f{place[1]}-{names.setdefault(use[2], len(names))}",
                drawings[int(place[1])],
            )

        return (
            f"{OPENING}{tag('title', f'Model fit: {self.verdict.headline}')}"
            f"<style>{_colours()}{asset('report.css')}</style></head>"
            f"<body>{re.sub(r'<!--figure ([0-9]+)-->', drawn, self._main)}</body></html>\n"
        )

    def drawn(self) -> str:
        """The whole file, outside the browser."""
        from cookbook.drawing import svg_of

        return self.html([svg_of(spec) for spec in self.specs])

    def _figures(self, *shown: Figure | str | None) -> Html:
        return tag(
            "div",
            *(f if isinstance(f, str) else self._figure(f) for f in shown if f),
            class_="figures",
        )

    def _figure(self, figure: Figure) -> Html:
        self.specs.append(vega_lite(figure, themed=True))
        drawing = tag("div", Html(f"<!--figure {len(self.specs) - 1}-->"), aria_hidden="true")
        return tag(
            "figure",
            tag("strong", figure.title),
            drawing,
            tag("figcaption", typeset(figure.summary)),
        )

    def _titled(self, rows: summaries.Rows) -> summaries.Rows:
        return [[self.titles.get(row[0], row[0]), *row[1:]] for row in rows]

    def _header(self) -> Iterator[str]:
        yield tag("p", f"Model fit · {self.result.study.task.name} task", class_="eyebrow")
        yield tag("h1", self.verdict.headline)
        if self.result.study.simulated:
            yield tag("p", "Simulated data: a model made these choices.", class_="simulated")
        yield tag("p", typeset(" ".join(self.verdict.reasons)), class_="lead")
        for finding in list(group_findings(self.result))[:1]:
            yield tag("p", finding, class_="lead")
        counts = summaries.counts(self.result.study)
        yield definitions({name: f"{n:,}" for name, n in counts.items()})
        if doubts := [tag("li", caution) for caution in cautions(self.result)]:
            yield tag("aside", tag("h2", "Check these first"), tag("ul", *doubts))

    def _models(self) -> Iterator[str]:
        yield paragraph(
            "Each model sat through every subject's trials, and was scored on how much "
            "probability it gave to what the subject did next."
        )
        yield self._figures(figures.frequencies(self.result), figures.predictions(self.result))
        rows = self._titled(summaries.model_rows(self.result))
        yield table(rows, "Comparison of models", [self.titles[self.verdict.best]])
        yield folded("What the columns mean", definitions(COLUMNS))
        about = {self.titles[name]: m.candidate.summary for name, m in self.result.models.items()}
        yield folded("What the models do", definitions(about))

    def _behaviour(self) -> Iterator[str]:
        try:
            found, best = behaviour(self.result), self.verdict.best
        except ValueError as error:  # the fit stands, even where its models cannot play
            yield paragraph(f"This was not tested, because the models could not play: {error}.")
            return
        evidence = dict(zip(self.titles, self.result.comparison.fixed_effects[0], strict=True))
        others = [name for name in evidence if is_active(name) != is_active(best)]
        shown = [best, *sorted(others, key=lambda name: -evidence[name])[:1]]
        why = paragraph(
            "The best of several models can still be a poor one. So each played the task by "
            "itself, with the fitted parameters, in a simulation of the task."
        )
        how = paragraph(
            "Where a model's bar differs from the subjects', it lacks something that they have. "
            "Describe such a gap when you report the winner."
        )
        figure = figures.real_and_simulated(self.result, found, shown)
        yield self._figures(tag("div", why, how), figure)
        columns = found.real, found.error, *found.simulated.values()
        rows = [["Measure", "Subjects", "Standard error", *self.titles.values()]]
        rows += [[m, *(number(c[i], ".0%") for c in columns)] for i, m in enumerate(found.measures)]
        yield folded("The numbers, for every model", table(rows, "Real and simulated behaviour"))

    def _parameters(self) -> Iterator[str]:
        for name in featured(self.result):
            model = self.result.models[name]
            parameters = [
                p for p in model.candidate.parameters if np.isfinite(model.parameters[p.name]).any()
            ]
            yield tag("h3", self.titles[name])
            yield table(summaries.parameter_rows(self.result, name), f"{name}: parameters")
            yield self._figures(*(figures.estimates(self.result, name, p) for p in parameters))

    def _groups(self) -> Iterator[str]:
        if not self.result.groups:
            return
        yield from (tag("p", finding, class_="lead") for finding in group_findings(self.result))
        for name in featured(self.result):
            rows = summaries.group_rows(self.result, name)
            found = [g for g in self.result.groups if g.model == name and g.probability >= CREDIBLE]
            yield tag("h3", self.titles[name])
            yield table(rows, f"{name}: group differences", [g.parameter for g in found])
        yield tag(
            "p",
            "Differences are on each parameter's fitted scale, which Methods gives. The "
            "probability is that the groups differ at all, from even odds. It is stricter than the "
            "interval, which takes a difference for granted.",
            class_="quiet",
        )

    def _recovery(self) -> Iterator[str]:
        if not self.recovery:
            yield paragraph(
                "This was not tested. Recovery simulates your design with known answers and fits "
                "it again. Run it before you publish: add ",
                tag("code", "--recover"),
                ", or tick the box on the page.",
            )
            return
        yield paragraph(
            f"Each model played {self.recovery.subjects} subjects with this study's trials and "
            "fitted parameters. Trust a parameter only if it comes back, and a winner only if its "
            "rivals are seldom mistaken for it."
        )
        rows = self._titled(summaries.recovery_rows(self.result, self.recovery))
        yield table(rows, "Parameter recovery") if rows[1:] else ""
        yield self._figures(
            figures.confusion(self.recovery.confusion, figures.titles(self.result)),
            *(
                figures.true_and_recovered(r, p)
                for r in self.recovery.parameters
                for p in self.result.models[self.verdict.best].candidate.parameters
                if (r.model, r.parameter) == (self.verdict.best, p.name) and len(r.true)
            ),
        )

    def _audit(self) -> Iterator[str]:
        yield paragraph(
            "The action posterior is what the model expected before the subject chose, with the "
            "choice in bold. Under each model's name is the log of the probability that it gave "
            "to that choice: the trial's term of equation 9.2, ",
            tag("code", "choice-likelihood"),
            ".",
        )
        yield explorer(self.result)

    def _methods(self) -> Iterator[str]:
        yield tag("blockquote", methods(self.result, self.recovery))
        yield tag("h3", "How the table was read")
        yield definitions(summaries.reading(self.result.study))
        yield tag("h3", "Equations used")
        yield paragraph(
            "An equation is verified if its code agreed with an independent calculation when this "
            "report was made. The rival models are not equations of the book."
        )
        yield table(equation_rows(self.result), "Equations used")
        yield folded("Priors", table(prior_rows(self.result), "Priors"))


def report(
    result: Results, draw: Callable[[dict[str, Any]], str], recovery: Recovery | None = None
) -> str:
    """The report as HTML. `draw` turns Vega-Lite into SVG, and `Fit.report` needs none."""
    waiting = Report(result, recovery)
    return waiting.html([draw(spec) for spec in waiting.specs])


def _colours() -> str:
    colours = [c for c in vars(quantities).values() if isinstance(c, quantities.Colour)]
    light, dark = (
        "".join(f"--{c.name}:{getattr(c, theme)};" for c in colours) for theme in ("light", "dark")
    )
    return f":root{{{light}}}@media screen and (prefers-color-scheme:dark){{:root{{{dark}}}}}"
