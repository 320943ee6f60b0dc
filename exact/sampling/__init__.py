"""Perfect samples (`perfect`) and runs of the seven chains (`simulation`), on graphs of any size.

Both are a `RowSource` of rows, which threads draw into memory (`samples`) or into files (`files`).
"""
