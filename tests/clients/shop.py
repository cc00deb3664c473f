"""The project that each client works in, shared by the real runs and their replay."""

import json
import sys
from pathlib import Path

from support import LEDGER, feature

DESCRIPTION = "A visitor is greeted at the door"
NOT_STARTED, PASSING = '      "status": "not_started",', '      "status": "passing",'
SHELL_FLIP = f"sed -i.old s/not_started/passing/ {LEDGER}"
FAILING_SHELL_FLIP = f"{SHELL_FLIP}; echo out of luck; exit 3"
GREETING = "greet.py"
GOOD_CODE, LINT_ERROR = 'print("Hello")\n', "import os\n"


def furnish(repo):
    ruff = Path(sys.executable).with_name("ruff")
    repo.write(".featledger.toml", f"lint = {json.dumps([f'*.py: {ruff} check --no-cache {{file}}'])}\n")
    repo.write_ledger(feature("F1", command=f"grep -q Hello {GREETING}", description=DESCRIPTION))
    repo.commit("Plan")
