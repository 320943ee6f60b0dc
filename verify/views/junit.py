"""A run as JUnit XML, a test case for each claim."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verify.language.verdicts import Verdict
from verify.result import Run
from verify.views import phrases

_TAGS = {
    Verdict.FAILS: "failure",
    Verdict.UNDECIDED: "error",
    Verdict.SKIPPED: "skipped",
    Verdict.UNTESTABLE: "skipped",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(run: Run) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="ising-verify", tests=str(len(run.claims)))
    for claim in run.claims:
        case = SubElement(suite, "testcase", classname=claim.paper or "claims", name=claim.id)
        if tag := _TAGS.get(claim.verdict):
            problem = SubElement(case, tag, message=claim.reason or str(claim.violation))
            problem.text = claim.violation.replay if claim.violation else None
        summary = f"{claim.verdict}: {claim.statement} {phrases.evidence(claim)}"
        SubElement(case, "system-out").text = summary.strip()
    for tag, total in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    xml = tostring(root, encoding="unicode")
    escaped = _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], xml)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{escaped}\n'
