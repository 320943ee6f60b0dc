"""The examples in the README and the manual run, in an empty folder, and print what they show.

A block with `title="name"` is a file. A `console` block holds commands after `$ ` and their
output, and a `pycon` block is a doctest. In output, `...` stands for anything.
"""

import doctest
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_commands(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        printed = done.stdout
        if done.returncode > 1:
            assert shown.strip(), f"$ {command}\n{done.stderr}"
            printed += done.stderr
        assert "Traceback" not in done.stderr, f"$ {command}\n{done.stderr}"
        if shown.strip():
            matches = doctest.OutputChecker().check_output(shown.strip(), printed.strip(), LOOSELY)
            assert matches, f"$ {command}\n{printed}"


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+)"', block.info):
            Path(title[1]).parent.mkdir(exist_ok=True)
            Path(title[1]).write_text(block.content, encoding="utf-8")
        elif block.info == "console":
            run_commands(block.content)
        elif block.info == "pycon":
            test = doctest.DocTestParser().get_doctest(block.content, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=LOOSELY)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("package", ["exact", "verify", "figures"])
def test_the_api_page_lists_the_public_names(package):
    section = (ROOT / "docs/api.md").read_text(encoding="utf-8").split(f"## `{package}`")[1]
    listed = re.findall(r"`(\w+)`", section.partition("\n## ")[0])
    assert sorted(listed) == sorted(importlib.import_module(package).__all__)


def test_the_readme_quotes_the_conclusion_of_the_report():
    """`make verify` writes the report. The README quotes its headline and its first list."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8").split("## What it finds")[1]
    report = (ROOT / "paper_checks.md").read_text(encoding="utf-8")
    headline = re.search(r"\*\*.+?\*\*", report)[0]
    theorems = re.search(r"(^- .*\n)+", report, re.MULTILINE)[0]
    assert headline in " ".join(readme.split())
    assert " ".join(re.findall(r"^> (.*)$", readme, re.MULTILINE)).split() == theorems.split()
