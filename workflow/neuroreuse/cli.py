"""The `neuroreuse` command. Each subcommand imports what it needs, so that all start fast."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from neuroreuse.errors import InputError, NeuroreuseError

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


Seed = Annotated[int, typer.Option(help="Seeds the stocks, prices and trial order.")]
Blocks = Annotated[int, typer.Option(min=1, max=12, help="Blocks of 68 trials.")]
Published = Annotated[bool, typer.Option("--published", help="Keep the paper's stocks and prices.")]
Margin = Annotated[float, typer.Option(help="Points by which each winning city must win.")]


@command()
def design(
    output: Annotated[Path, typer.Argument(help="The table of trials to write.")] = Path(
        "design.tsv"
    ),
    seed: Seed = 0,
    order: Annotated[
        int, typer.Option(help="Another trial order for the same stocks, one a participant.")
    ] = 1,
    blocks: Blocks = 6,
    margin: Margin = 10,
    trained: Annotated[tuple[int, int], typer.Option(help="The two stocks that win training.")] = (
        1,
        4,
    ),
    published: Published = False,
) -> None:
    """Draw new stocks and prices for the gem collector, and a trial sequence for them."""
    from neuroreuse.gem.design import draw_economy, payoff_table, trial_table
    from neuroreuse.gem.task import PUBLISHED
    from neuroreuse.report.terminal import print_table
    from neuroreuse.seeds import generator
    from neuroreuse.tsv import write_tsv

    _require_new(output)
    stocks = (trained[0] - 1, trained[1] - 1)
    economy = PUBLISHED if published else draw_economy(generator(seed, "economy"), margin, stocks)
    write_tsv(output, trial_table(economy, blocks, generator(seed, "order", order)))
    print_table(f"What each stock pays. The trials are in {output}.", payoff_table(economy))


@command()
def play(
    output: Annotated[Path, typer.Argument(help="The page to write.")] = Path("gem-collector.html"),
    seed: Seed = 0,
    blocks: Blocks = 1,
    margin: Margin = 10,
    published: Published = False,
    timed: Annotated[
        bool, typer.Option("--timed", help="Use the scanner's timing and deadline.")
    ] = False,
) -> None:
    """Write the gem collector as a web page that works offline."""
    from neuroreuse.files import write_text
    from neuroreuse.gem.design import draw_economy
    from neuroreuse.gem.play import game_page
    from neuroreuse.gem.task import PUBLISHED
    from neuroreuse.seeds import generator

    _require_new(output)
    economy = PUBLISHED if published else draw_economy(generator(seed, "economy"), margin)
    write_text(output, game_page(economy, blocks, timed, generator(seed, "order", 1)))
    typer.echo(f"Open {output.resolve().as_uri()} in a browser.")


def _require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: this file exists already. Remove it, or give another name.")
