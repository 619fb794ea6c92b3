"""The entry point of the command line.

The modules of this package declare their commands on one Typer `app`. A command imports what it needs only
when it runs, so that `--help` is quick.
"""

import gc
import os
import sys

import typer

from tuisniff.cli import (  # noqa: F401 (each declares commands)
    check,
    compile,
    export,
    handout,
    mark,
    missions,
    new,
    play,
    reproduce,
    run,
    score,
    sweep,
    watch,
)
from tuisniff.cli.options import app
from tuisniff.cli.reporting import replace_unencodable_output
from tuisniff.core.crashes import report_error
from tuisniff.core.errors import printable


def main(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit status. Any error is reported in one line on standard error."""
    if arguments is None:
        arguments = sys.argv[1:]
    replace_unencodable_output()
    # The matrices here are small, and idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # importing makes many objects and little garbage; collecting slows the start
    try:
        return app(arguments, prog_name="tuisniff", standalone_mode=False) or 0
    except typer.TyperException as error:
        print(f"tuisniff: {printable(error.format_message()).rstrip('.')}; see --help", file=sys.stderr)
        return 2
    except Exception as error:
        # Typer takes the end of any file for the user's Ctrl+D, though nothing here prompts.
        cause: BaseException = error
        if isinstance(error, typer.Abort) and error.__cause__:
            cause = error.__cause__
        print(f"tuisniff: {report_error(cause)}", file=sys.stderr)
        return 1
    finally:
        gc.enable()  # `play` turns it off while it starts
