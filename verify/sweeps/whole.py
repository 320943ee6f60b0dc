"""The integer arrays that a claim is handed, which never wrap around as NumPy's own do."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from exact.base.numbers import Integers
from exact.models.graph import Graph

_GROWING = {np.add, np.subtract, np.multiply, np.power, np.square, np.left_shift, np.lcm, np.matmul}


class Whole(np.ndarray[Any, Any]):
    """Machine integers, so they can index. Entries and large results are Python's integers.

    >>> degrees = np.array([1, 2]).view(Whole)
    >>> (degrees**64).tolist() == [1, 2**64] and degrees[1] ** 64 == 2**64
    True
    """

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        operation, operands = getattr(ufunc, method), list(map(_plain, inputs))
        outputs = tuple(map(_plain, options.pop("out", ())))
        if ufunc not in _GROWING or method == "at" or not all(map(_is_integer, operands)):
            return _guarded(
                operation(*operands, **options, **({"out": outputs} if outputs else {}))
            )
        operands[0] = np.asarray(operands[0]).astype(object)
        if method in ("__call__", "outer"):
            operands = [np.asarray(operand).astype(object) for operand in operands]
        result = _narrowed(operation(*operands, **options))
        if outputs:
            outputs[0][...] = result  # Raises OverflowError if it does not fit.
        return _guarded(outputs[0] if outputs else result)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is np.dot and len(args) == 2 and np.ndim(args[0]) and np.ndim(args[1]):
            return np.matmul(*args)
        if function is np.outer:
            return np.multiply.outer(*map(np.ravel, args))
        return _guarded(super().__array_function__(function, types, args, options))

    def __getitem__(self, index: Any) -> Any:
        return _guarded(super().__getitem__(index))

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))


class WholeGraph(Graph):
    """A graph whose arrays are `Whole`."""

    def __init__(self, graph: Graph) -> None:
        vars(self).update(labels=graph.labels, edges=graph.edges.view(Whole), name=graph.name)
        vars(self)["_plain"] = plain_graph(graph)

    @cached_property
    def degrees(self) -> Integers:
        return super().degrees.view(Whole)

    def components(self, edges: Any = slice(None)) -> Integers:
        return super().components(edges).view(Whole)


def plain_graph[G](graph: G) -> G:
    """The graph without the guard, which would only slow the library's own code."""
    return vars(graph)["_plain"] if isinstance(graph, WholeGraph) else graph


def _plain(operand: Any) -> Any:
    return operand.view(np.ndarray) if isinstance(operand, Whole) else operand


def _is_integer(operand: Any) -> bool:
    return isinstance(operand, int) or np.asarray(operand).dtype.kind in "iub"


def _narrowed(result: Any) -> Any:
    """Machine numbers again where every entry fits one."""
    if not isinstance(result, np.ndarray):
        return result
    if all(isinstance(entry, int) and abs(entry) < 2**63 for entry in result.flat):
        return result.astype(np.int64)
    return result


def _guarded(result: Any) -> Any:
    if isinstance(result, np.integer):
        return int(result)
    if isinstance(result, np.ndarray):
        return result.view(Whole if result.dtype.kind in "iu" else np.ndarray)
    return result
