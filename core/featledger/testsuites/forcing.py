"""Whether a check's harness can force its tests to pass."""

import re
from collections.abc import Mapping

from featledger.testsuites.file_kinds import holds_cases

_DECIDES_OUTCOMES = re.compile(
    rb"""\.outcome *= *["']passed|\.(?:exitstatus|testsfailed|excinfo|runtest|_?obj) *=(?!=)"""
    rb"|\.force_result\(|\bdef pytest_(?:pyfunc_call|runtest_(?:call|protocol))\b"
    rb"|\bos\._exit\(0|\bprocess\.exit(?:\(|Code *= *)0"
    rb"|\b(?:globalThis|global)\.expect *=(?!=)"
)


def may_force(files: Mapping[str, bytes]) -> bool:
    """Whether a check's harness takes a hand in how its tests end. Alone, that proves nothing."""
    return any(_DECIDES_OUTCOMES.search(data) for name, data in files.items() if not holds_cases(name))
