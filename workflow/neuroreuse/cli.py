"""The `neuroreuse` command. Each subcommand imports what it needs, so that all start fast."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from neuroreuse.errors import NeuroreuseError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    help="Find when and where decoded fMRI patterns come back.",
)


def command(**options: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A subcommand whose faults are told in words."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> None:
            try:
                function(*args, **kwargs)
            except NeuroreuseError as error:
                typer.echo(error, err=True)
                raise typer.Exit(1) from None

        return app.command(**options)(guarded)

    return register


@app.callback()
def main() -> None:
    pass


@command()
def table(output_dir: Path) -> None:
    """Print a finished run's region-by-prediction table, and where its report is."""
    from neuroreuse.report.terminal import print_answer
    from neuroreuse.results import Results

    print_answer(Results(output_dir))
