"""A figure's three files: the picture, its data and its caption."""

from pathlib import Path

from exact.base.errors import InputError
from exact.base.output import written
from exact.base.spreadsheet import write_csv
from figures.plot import Picture, Plot
from figures.rendering import render


def save(plot: Plot, path: Path | str) -> dict[str, Path]:
    """Write the picture, in the format of its suffix, and beside it a .csv and a .txt."""
    content = render(plot, Path(path).suffix[1:].lower())
    return write_files(Picture(plot, content), Path(path))


def write_files(picture: Picture, path: Path) -> dict[str, Path]:
    plot, content = picture
    data, caption = path.with_suffix(".csv"), path.with_suffix(".txt")
    header = list(plot.rows[0])
    with written(path, binary=True) as image, written(data) as rows, written(caption) as text:
        _require_replaceable(data, ",".join(header))
        _require_replaceable(caption, plot.title)
        image.write(content)
        write_csv(rows, header, (row.values() for row in plot.rows))
        text.write(f"{plot.title}. {plot.caption}\n")
    return {"picture": path, "data": data, "caption": caption}


def _require_replaceable(path: Path, start: str) -> None:
    """The user never named this file, and one called sample.csv may well be their own."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(start.encode())) != start.encode():
                raise InputError(
                    f"{path} exists and is not from this figure; move it, or write elsewhere"
                )
