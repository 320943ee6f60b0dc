"""Files as text. Every reader decodes here."""

import io
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

lazy import charset_normalizer

from exact.base.errors import InputError
from exact.base.output import note_input

type Spec = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY_FORMATS = {
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "a compressed file; unpack it",
    (b"PK\3\4", b"\xd0\xcf\x11\xe0"): "a workbook or a zip archive; save it as CSV, or unpack it",
    (b"MATLAB 5", b"\x89HDF", b"PAR1\x15"): "a MATLAB, HDF5 or Parquet file; save it as CSV",
    (b"\x93NUMPY",): "a NumPy array; end its name with .npy",
}


def text_parts(path: Spec, size: int = -1) -> Iterator[str]:
    """The text in whole lines, about `size` characters at a time, or all at once."""
    note_input(path)
    try:
        with io.BufferedReader(io.FileIO(path), abs(size)) as file:
            start = file.peek() if size > 0 else file.read()
            for marks, problem in _BINARY_FORMATS.items():
                if start.startswith(marks):
                    raise InputError(f"{path} is {problem}")
            source = file if size > 0 else io.BytesIO(start)
            reader = io.TextIOWrapper(source, _encoding(start))
            while part := reader.read(size) + reader.readline():
                if "\0" in part:
                    raise UnicodeError
                yield part.lstrip("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text") from None


def _encoding(content: bytes) -> str:
    """The first that fits. Lists of labels are no language, so none is too disorderly."""
    fits = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"))
    names = {name for match in fits for name in match.could_be_from_charset}
    return next((name for name in _ENCODINGS if name in names), "utf_8")


def read_text(path: Spec) -> str:
    return "".join(text_parts(path))


def normalised(text: str) -> str:
    """Characters that look the same become the same."""
    text = unicodedata.normalize("NFC", text).replace("\N{MINUS SIGN}", "-")
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{ZERO WIDTH SPACE}", "")


@contextmanager
def naming(source: Spec) -> Iterator[None]:
    """Put the source's name before the message of an input error that lacks it."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{source} ", f"cannot read {source}")):
            raise
        raise type(error)(f"{source}: {error}") from None
