"""What every command shares: --help, --version, JSON output and the exit status."""

import atexit
import errno
import gc
import io
import json
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, NoReturn, TextIO
lazy from importlib.metadata import version

import typer

from exact.base.errors import InputError, Undecided
from exact.base.output import sparing_inputs
from exact.base.progress import show_progress
from exact.cli.user_code import with_definitions

BAD_INPUT, UNDECIDED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


class _App(typer.Typer):
    def command(self, *names: Any, **options: Any) -> Any:
        register = super().command(*names, **options)
        return lambda function: register(with_definitions(function))


def make_app(name: str, help: str, epilog: str) -> typer.Typer:
    """A command with subcommands. The epilog's lines are printed as they are written."""
    app = _App(
        name=name,
        help=help,
        epilog=verbatim(epilog),
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    def show_version(asked: bool) -> None:
        if asked:
            print(name, version("ising-verify"))
            raise typer.Exit

    option = typer.Option(False, "--version", callback=show_version, help="Show the version.")

    @app.callback()
    def shared_options(version: bool = option) -> None:
        pass

    return app


def verbatim(text: str) -> str:
    """Mark help text so that it is not wrapped again."""
    return "\n\n".join(f"\b\n{paragraph}" for paragraph in text.strip("\n").split("\n\n"))


def examples(*commands: str) -> str:
    """An epilog that lists the commands."""
    return verbatim("\n  ".join(["Examples:", *commands]))


def run(
    app: typer.Typer, args: Sequence[str] | None = None, *, default: str | None = None
) -> NoReturn:
    """Run the command line and exit. `default` is the subcommand to run if none is named."""
    words = list(sys.argv[1:] if args is None else args)
    if not words:
        words = [default or "--help"]
    elif default and words[0].startswith("-") and words[0] not in ("-h", "--help", "--version"):
        words.insert(0, default)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.set_int_max_str_digits(0)  # An exact answer can have any number of digits.
    atexit.register(gc.freeze)  # The last collection would walk every object of every library.
    sys.exit(_status(app, words))


def _status(app: typer.Typer, words: list[str]) -> int:
    """Status 1 means that a claim failed, so no accident may end in it."""
    try:
        command = typer.main.get_command(app)
        try:
            with (
                show_progress(),
                sparing_inputs(),
                command.make_context(app.info.name, words) as context,
            ):
                command.invoke(context)
        finally:
            sys.stdout.flush()
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", app.info.name)
        return _fail(BAD_INPUT, f"error: {error.format_message()}\nSee `{path} --help`.")
    except InputError as error:
        return _fail(BAD_INPUT, f"error: {error}")
    except Undecided as error:
        return _fail(UNDECIDED, f"undecided: {error}")
    except KeyboardInterrupt:
        return _fail(INTERRUPTED, "interrupted")
    except BrokenPipeError:
        _discard(sys.stdout)
        return PIPE_CLOSED
    except MemoryError:
        return _fail(UNDECIDED, "undecided: out of memory. Use a smaller model.")
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            # Every other file that a command writes reports its own errors.
            _discard(sys.stdout)
            where = error.filename or "to standard output"
            return _fail(BAD_INPUT, f"error: cannot write {where}: {error.strerror}")
        return _fail(UNDECIDED, f"{traceback.format_exc()}This is a fault in {app.info.name}.")
    return 0


def _fail(status: int, message: str) -> int:
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)
    return status


def _discard(stream: TextIO) -> None:
    """Python flushes the standard streams once more as it exits, and would fail again."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(content: Any) -> None:
    """NaN and infinity are not JSON, so they raise."""
    print(json.dumps(content, allow_nan=False))
