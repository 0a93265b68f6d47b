"""Other packages' models, as the arguments of `Model` and of `Agent`."""

from cookbook.engine.discrete._importing.pymdp import pymdp_agent, pymdp_model
from cookbook.engine.discrete._importing.spm import read_spm, spm_model, spm_process, spm_settings

__all__ = ["pymdp_agent", "pymdp_model", "read_spm", "spm_model", "spm_process", "spm_settings"]
