"""The loops of `heuristics` and `tree`, compiled."""

from exact.base.compiler import cached
from exact.elimination import heuristics, tree

greedy = cached()(heuristics.greedy)
sweep = cached()(heuristics.sweep)
separators = cached()(tree.separators)
steps = cached()(tree.steps)
accumulated = cached()(tree.accumulated)
stack_places = cached()(tree.stack_places)
slots = cached()(tree.slots)
