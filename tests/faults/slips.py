"""The slips that can be made in copying a formula."""

import ast
from collections.abc import Iterator

INEQUALITIES = {"at_most", "at_least", "less"}
_MISTAKEN_FOR = {"min": "max", "max": "min", "n": "m", "m": "n"}
_MISTAKEN_FOR |= {"minimum": "max", "maximum": "min"}
_MISTAKEN_FOR |= {"p_cluster": "p_subgraph", "p_subgraph": "p_cluster", "eta": "lam"}
_TAKE_SIZES = {"Matrix.from_map", "distinct_values", "np.arange", "np.identity", "range", "sum_by"}
_WRONG_OPERATOR = {ast.Pow: ast.Mult, ast.Add: ast.Sub, ast.Sub: ast.Add}


def inequalities(definition: ast.FunctionDef) -> list[ast.Call]:
    calls = (node for node in ast.walk(definition) if isinstance(node, ast.Call))
    return [call for call in calls if getattr(call.func, "id", "") in INEQUALITIES]


def formulas(definition: ast.FunctionDef) -> list[ast.expr]:
    """The sides of a function's inequalities, what it returns, and what those are made from."""
    found = [side for call in inequalities(definition) for side in call.args[:2]]
    found += [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
    found = [formula for formula in found if formula is not None]
    assignments = [node for node in ast.walk(definition) if isinstance(node, ast.Assign)]
    for formula in found:
        used = (a.value for a in assignments if _names(a.targets[0]) & _names(formula))
        found += [value for value in used if value not in found]
    return found


def slips(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each part of a formula, with a wrong version of it. Labels and sizes are left alone."""
    match node:
        case ast.JoinedStr() | ast.Slice() | ast.keyword() | ast.Compare():
            return
        case ast.Call(function) if ast.unparse(function) in _TAKE_SIZES:
            return
        case ast.Subscript(value=value):
            yield from slips(value)
            return
        case ast.BinOp(_, ast.Mult(), right) if ast.unparse(right) == "fmpq(1)":
            return  # This only makes an array rational.
        case ast.BinOp(left, operator, right):
            yield from ((node, wrong) for wrong in _wrong_operations(left, operator, right))
        case ast.Call(ast.Name("min" | "max" | "minimum" | "maximum" as name), arguments):
            yield node, ast.Call(ast.Name(_MISTAKEN_FOR[name]), arguments)
        case ast.Call(ast.Name("fmpq"), [top, ast.Constant(int(bottom))]):
            yield node, ast.Call(node.func, [top, ast.Constant(bottom + 1)])
        case ast.Attribute(ast.Name("x"), name) if name in _MISTAKEN_FOR:
            yield node, ast.Attribute(node.value, _MISTAKEN_FOR[name])
    for child in ast.iter_child_nodes(node):
        yield from slips(child)


def _wrong_operations(
    left: ast.expr, operator: ast.operator, right: ast.expr
) -> Iterator[ast.expr]:
    if wrong := _WRONG_OPERATOR.get(type(operator)):
        yield ast.BinOp(left, wrong(), right)
    if isinstance(operator, ast.Mult | ast.Div):
        yield left
    if isinstance(operator, ast.Mult):
        yield right
    if isinstance(left, ast.Constant):
        yield ast.BinOp(ast.Constant(left.value + 1), operator, right)
    if isinstance(right, ast.Constant):
        yield ast.BinOp(left, operator, ast.Constant(right.value + 1))


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
