import json
from pathlib import Path

SPM = json.loads((Path(__file__).parents[2] / "reference" / "spm.json").read_text())
