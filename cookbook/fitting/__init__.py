"""From a table of choices to a fitted, compared and auditable model (chapter 9)."""

from cookbook.fitting._outputs import export
from cookbook.fitting._outputs.export import to_json
from cookbook.fitting.auditing import audit
from cookbook.fitting.behaviour import behaviour
from cookbook.fitting.candidate import Candidate, Learner, Parameter
from cookbook.fitting.fitter import Fit, fit
from cookbook.fitting.recovery import Recovery, parameter_recovery, recover, winners
from cookbook.fitting.replay import replay, trial_terms
from cookbook.fitting.report.figures import (
    confusion,
    estimates,
    frequencies,
    predictions,
    real_and_simulated,
    true_and_recovered,
)
from cookbook.fitting.results import ModelFit
from cookbook.fitting.simulation import simulate
from cookbook.fitting.study import Entry, Study, Subject
from cookbook.fitting.tables.reader import read_study
from cookbook.fitting.tasks.bandit import bandit
from cookbook.fitting.tasks.custom import model_task
from cookbook.fitting.tasks.reversal import reversal
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.trials import one_hot
from cookbook.fitting.verdicts import cautions, featured, group_findings, verdict

__all__ = [
    "Candidate",
    "Entry",
    "Fit",
    "Learner",
    "ModelFit",
    "Parameter",
    "Recovery",
    "Study",
    "Subject",
    "Task",
    "audit",
    "bandit",
    "behaviour",
    "cautions",
    "confusion",
    "estimates",
    "export",
    "featured",
    "fit",
    "frequencies",
    "group_findings",
    "model_task",
    "one_hot",
    "parameter_recovery",
    "predictions",
    "read_study",
    "real_and_simulated",
    "recover",
    "replay",
    "reversal",
    "simulate",
    "to_json",
    "trial_terms",
    "true_and_recovered",
    "verdict",
    "winners",
]
