"""The partition function and marginals, by summing out one vertex at a time.

Eliminating a vertex leaves a table over its separator: the vertices still there that touch it, or
touch what it has absorbed. The width of an order is the size of its largest separator, and its work
is the number of entries in all its tables.

`order` searches for a cheap order with `heuristics` and `annealing`, and `plan` turns it into the
steps of `tree`. `arrays` runs the steps in numpy, in any arithmetic; `arena` runs them in compiled
`kernels`, to which `passes` adds those for variances and samples. `method` chooses between the two
for `partition`, `marginals`, `moments` and `draws`. `observables` is built on these.
`switches` says when a loop has become worth compiling.
"""
