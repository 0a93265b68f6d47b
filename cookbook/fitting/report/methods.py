"""What was done, in words that can go into a paper, and the equations that did it."""

from cookbook.engine.showing import number
from cookbook.equations.registry import registry, verification_status
from cookbook.fitting._outputs import summaries
from cookbook.fitting.recovery import Recovery
from cookbook.fitting.results import Results

FITTING = ("parameter-bayes", "choice-likelihood", "laplace-evidence", "gradient-ascent")


def methods(result: Results, recovery: Recovery | None) -> str:
    n, blocks = summaries.counts(result.study), summaries.blocks_each(result.study)
    titles = "; ".join(m.candidate.title for m in result.models.values())
    said = [
        f"We analysed {n['choices scored']:,} {'simulated ' * result.study.simulated}choices by "
        f"{n['subjects']:,} subject{'s' * (n['subjects'] > 1)}; {n['missed trials']:,} missed "
        "trials were neither scored nor learned from.",
        result.study.task.summary,
        f"Each subject had {blocks} block{'s' * (blocks != '1')}.",
        f"The candidate models were: {titles}.",
        "Each model was made to take the subject's choices and shown the subject's outcomes, and "
        "each choice was scored before its outcome (Parr, Pezzulo and Friston 2022, chapter 9).",
        "Parameters were estimated for each subject by variational Laplace, under the Gaussian "
        f"priors listed below, by Newton's method from {result.starts} "
        f"starting point{'s' * (result.starts > 1)}.",
        "We compared models by summed log evidence, and by random-effects Bayesian model selection "
        "with protected exceedance probabilities (Stephan et al. 2009; Rigoux et al. 2014), under "
        "a uniform prior on how common each model is.",
    ]
    if result.excluded:
        said.append(f"{len(result.excluded):,} who could not be fitted were left out of this.")
    if any(score == score for model in result.models.values() for score in model.held_out):
        said.append(
            "For a held-out score, we fitted the first half of each subject's trials and scored "
            "the second."
        )
    if result.groups:
        said.append(
            "Group differences were estimated by parametric empirical Bayes. The mean of the "
            "groups had the parameter's own prior, and each difference a Gaussian prior of the "
            "same standard deviation, centred on zero. The between-subject variance of each "
            "parameter was estimated too: the natural logarithm of its standard deviation had a "
            "Gaussian prior with a standard deviation of 1, centred on the logarithm of half the "
            "parameter's prior standard deviation, and was set to its posterior mode. Each "
            "difference was tested by Bayesian model reduction, and is reported where its "
            "posterior probability reaches 0.95."
        )
    if recovery:
        said.append(
            f"For recovery, each model simulated {recovery.subjects:,} subjects with the study's "
            "trials, blocks and fitted parameters, and every model was fitted to them."
        )
    return " ".join(said)


def prior_rows(result: Results) -> summaries.Rows:
    return [["Model", "Fitted as", "Prior mean", "Prior sd", "Meaning"]] + [
        [model.candidate.title, p.fitted_as, number(p.mean, "g"), number(p.sd, "g"), p.meaning]
        for model in result.models.values()
        for p in model.candidate.parameters
    ]


def equation_rows(result: Results) -> summaries.Rows:
    """Each equation's check is run now, on the code that made this report."""
    used = [id for model in result.models.values() for id in model.candidate.equations]
    used += [*FITTING, "random-effects"]
    used += ["group-model", "gaussian-reduction"] * bool(result.groups)
    rows = [["Equation", "Id", "In the book", "Status"]]
    for id in dict.fromkeys(used):
        if equation := registry().get(id):
            source = f"{equation.relation} {equation.number and f'({equation.number})'}".strip()
            rows.append([equation.title, id, source, verification_status(equation)])
        else:
            rows.append([id, id, "not in the registry", "scaffolded"])
    return rows
