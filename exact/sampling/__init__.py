"""Perfect samples (`perfect`, `narrow`) and runs of the chains (`simulation`).

Each is a `RowSource` of rows, which threads draw into memory (`samples`) or into files (`files`).
"""
