"""Notices a test file that is run as a plain script and calls none of its tests."""

from __future__ import annotations

import ast
import atexit
import sys
from typing import Any


def attach(script: str, reports: Any) -> None:
    try:
        with open(script, "rb") as file:
            nodes = list(ast.walk(ast.parse(file.read())))
    except (OSError, SyntaxError, ValueError):
        return
    functions = (node.name for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)))
    tests = {name for name in functions if name.startswith("test")}
    if not reports.is_wanted() or (not tests and any(map(_may_check, nodes))):
        return

    def report_none() -> None:
        reports.Report("script", [script]).close()

    def watch(frame: Any, event: str, _: Any) -> None:
        # Making a report counts too: the script may hand its tests to a runner.
        if event == "call" and (frame.f_code.co_name in tests or reports.Report.under_way):
            sys.setprofile(None)
            atexit.unregister(report_none)

    atexit.register(report_none)
    sys.setprofile(watch)


def _may_check(node: ast.AST) -> bool:
    is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") != "print"
    return is_call or isinstance(node, (ast.Assert, ast.Raise))
