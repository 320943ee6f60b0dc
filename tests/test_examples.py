"""The papers under examples/ hold, and use only the public names."""

import ast
from pathlib import Path

import pytest

import exact
import verify

EXAMPLES = Path(__file__).parent.parent / "examples"

test_potts = verify.as_tests(EXAMPLES / "potts")
test_hard_core = verify.as_tests(EXAMPLES / "hard_core")
test_blocks = verify.as_tests(EXAMPLES / "blocks")
test_field_dynamics = verify.as_tests(EXAMPLES / "field_dynamics")


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*/*.py")), ids=lambda f: f.parent.name)
def test_only_public_names_are_used(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.ImportFrom(module=module, names=names) if module.startswith(
                ("exact", "verify")
            ):
                assert module == "verify"
                assert {alias.name for alias in names} <= set(verify.__all__)
            case ast.Attribute(value=ast.Name(id="exact"), attr=name):
                assert name in exact.__all__
