"""From a table of choices to a fitted, compared and auditable model (chapter 9)."""

from cookbook.fitting.auditing import audit
from cookbook.fitting.candidate import Candidate, Learner, Parameter
from cookbook.fitting.export import to_json
from cookbook.fitting.recovery import recover
from cookbook.fitting.results import Fit, fit
from cookbook.fitting.simulation import simulate
from cookbook.fitting.study import Study, Subject
from cookbook.fitting.tables.reader import read_study
from cookbook.fitting.tasks.bandit import bandit
from cookbook.fitting.tasks.custom import model_task
from cookbook.fitting.tasks.reversal import reversal
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.verdicts import verdict

__all__ = [
    "Candidate",
    "Fit",
    "Learner",
    "Parameter",
    "Study",
    "Subject",
    "Task",
    "audit",
    "bandit",
    "fit",
    "model_task",
    "read_study",
    "recover",
    "reversal",
    "simulate",
    "to_json",
    "verdict",
]
