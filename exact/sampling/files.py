"""Samples streamed to .npy or CSV files.

Every row of a file has the same length in bytes. So each thread writes its blocks straight to
their places, and memory holds a block a thread however many rows there are.
"""

import io
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Vector
from exact.base.output import written
from exact.sampling.samples import TRACES, RowSource

_TRACE_ROW = b"%24.17g,%24.17g\n"
"""Wide enough for a sign, the 17 digits that keep a double exactly, and any exponent."""


@dataclass(frozen=True)
class Layout:
    header: bytes
    row_bytes: int
    encode: Callable[[Vector], bytes]

    @classmethod
    def of(cls, path: Path, name: str, source: RowSource) -> Self:
        is_trace = name == "trace"
        shape = (source.rows, len(TRACES)) if is_trace else source.shape(name)
        if path.suffix.lower() == ".npy":
            dtype, header = source.dtype(TRACES[0] if is_trace else name), io.BytesIO()
            described = {"descr": dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(header, described)
            return cls(header.getvalue(), shape[1] * dtype.itemsize, np.ndarray.tobytes)
        if path.suffix.lower() != ".csv":
            raise InputError(f"cannot tell the format of {path}; end its name in .npy or .csv")
        if is_trace:
            return cls(f"{','.join(TRACES)}\n".encode(), len(_TRACE_ROW % (0, 0)), _trace_lines)
        places = len(str(source.values - 1))
        return cls(b"", max((places + 1) * shape[1], 1), partial(_digit_lines, places))

    def offset(self, row: int) -> int:
        return len(self.header) + row * self.row_bytes


def save(source: RowSource, paths: Mapping[str, Path], jobs: int | None) -> None:
    """Write the "spins", "edges" or "trace" to each path. No file appears until all are whole."""
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise InputError("two outputs have the same file; give each its own")
    layouts = {name: Layout.of(path, name, source) for name, path in paths.items()}
    with ExitStack() as stack:
        files = {name: stack.enter_context(written(paths[name], binary=True)) for name in paths}
        seekable, lock = all(file.seekable() for file in files.values()), Lock()
        for name, layout in layouts.items():
            if seekable:
                _require_room(paths[name], layout.offset(source.rows))
            files[name].write(layout.header)

        def write(first: int, block: dict[str, Vector]) -> None:
            for name, layout in layouts.items():
                rows = (
                    np.column_stack([block[x] for x in TRACES]) if name == "trace" else block[name]
                )
                content = layout.encode(rows)
                with lock:
                    if seekable:
                        files[name].seek(layout.offset(first))
                    files[name].write(content)

        # One thread draws the rows in order, as a pipe needs them.
        source.stream(write, jobs if seekable else 1)
        for file in files.values():
            file.flush()


def _require_room(path: Path, size: int) -> None:
    free = shutil.disk_usage(path.resolve().parent).free
    require_size(size, free, "the file would take {} bytes", f"No more is free for {path}.")


def _digit_lines(places: int, rows: Vector) -> bytes:
    """Each value has that many digits, with zeros in front."""
    stride = places + 1
    text = np.full((len(rows), max(stride * rows.shape[1], 1)), ord(","), np.uint8)
    for place in range(places - 1, 0, -1):
        rows, digit = np.divmod(rows, 10)
        text[:, place:-1:stride] = digit + ord("0")
    text[:, :-1:stride] = rows + ord("0")
    text[:, -1] = ord("\n")
    return text.tobytes()


def _trace_lines(rows: Vector) -> bytes:
    return _TRACE_ROW * len(rows) % tuple(rows.ravel().tolist())
