"""A verification's results as JUnit XML, one test case an item."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from featledger.model.runs import Report, Verdict
from featledger.model.text import one_line, printable
from featledger.process.ansi import without_colour
from featledger_cli.progress import end_of_log

_NOT_XML = re.compile("[\ufffe\uffff]")  # `printable` replaces the other characters that XML forbids
_FAILURES = (Verdict.FAIL, Verdict.FLAKY)  # every other verdict but a pass means that we could not tell


def junit_xml(report: Report, ledger: str, titles: Mapping[str, str], error: str | None = None) -> bytes:
    """The XML document. `titles` is by id, and `error` is what ended the run early."""
    suites = Element("testsuites", name="featledger")
    suite = SubElement(suites, "testsuite", name=one_line(ledger))

    def case(id: str, seconds: float = 0) -> Element:
        name = one_line(f"{id} {titles.get(id, '')}")
        return SubElement(suite, "testcase", classname=one_line(ledger), name=name, time=f"{seconds:.3f}")

    for result in report.results:
        element = case(result.id, result.seconds)
        if result.objections:
            SubElement(
                element, "failure", type=result.objections[0].value, message=one_line(result.complaint)
            )
        elif result.passed:
            SubElement(element, "system-out").text = one_line(result.line)
        else:
            tag = "failure" if result.verdict in _FAILURES else "error"
            problem = SubElement(element, tag, type=result.verdict.value, message=one_line(result.line))
            problem.text = printable(without_colour("\n".join(end_of_log(result.log))))
    for skipped in report.skipped:
        SubElement(case(skipped.id), "skipped", message=skipped.reason)
    if error:
        SubElement(case("featledger"), "error", type="stopped", message=one_line(error))
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for element in (suites, suite):
        element.attrib |= {name: str(len(suite.findall(path))) for name, path in totals.items()}
        element.set("time", f"{sum(result.seconds for result in report.results):.3f}")
    suite.set("skipped", str(len(report.skipped)))
    indent(suites)
    body = _NOT_XML.sub("\ufffd", tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()
