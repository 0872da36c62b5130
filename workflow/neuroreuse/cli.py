"""The `neuroreuse` command. Each subcommand imports what it needs, so that all start fast."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from neuroreuse.errors import InputError, NeuroreuseError, Problems
from neuroreuse.resources import DEMO_CONFIG, PROFILES, SNAKEFILE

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


PASSES_ON = {"context_settings": {"allow_extra_args": True, "ignore_unknown_options": True}}


@command()
def init(
    bids_dir: Path,
    output: Annotated[Path, typer.Option("--output", "-o", help="The config to write.")] = Path(
        "config.yaml"
    ),
    derivatives: Annotated[
        Path | None, typer.Option(help="fMRIPrep's output, if it lies elsewhere.")
    ] = None,
) -> None:
    """Write a commented config from what a BIDS folder holds."""
    from neuroreuse.files import write_text
    from neuroreuse.pipeline.starter import starter_config

    _require_new(output)
    write_text(
        output,
        starter_config(
            bids_dir.resolve(), derivatives and derivatives.resolve(), output.resolve().parent
        ),
    )
    typer.echo(
        f"Wrote {output}. Go through its lines marked CHECK, then: neuroreuse check {output}"
    )


@command()
def check(
    configfile: Path,
    config: Annotated[
        list[str] | None, typer.Option(help="A key=value to lay over the file.")
    ] = None,
    folds: Annotated[bool, typer.Option("--folds", help="List every fold, however many.")] = False,
) -> None:
    """Report every problem with a config and its inputs, without running anything."""
    from neuroreuse.pipeline.checks import check_plan
    from neuroreuse.pipeline.planning import make_plan
    from neuroreuse.pipeline.settings import load_settings, parse_overrides
    from neuroreuse.pipeline.summary import remarks, trial_counts
    from neuroreuse.report.terminal import print_table

    problems = Problems()
    plan = make_plan(load_settings([configfile], parse_overrides(config or [])), problems)
    findings = check_plan(plan, problems)
    problems.raise_any()
    for title, counts in trial_counts(findings, folds):
        print_table(title, counts)
    typer.echo("\n".join([*remarks(plan, findings), "No problem found."]))


@command(**PASSES_ON)
def run(configfile: Path, context: typer.Context) -> None:
    """Run the workflow on a config. Targets and options go on to Snakemake."""
    if not configfile.is_file():
        raise InputError(
            f"{configfile}: there is no such file. Give the config first: neuroreuse run"
            " my.yaml ..."
        )
    words = _snakemake([*context.args, "--configfile", str(configfile)])
    os.execv(words[0], words)


@command(**PASSES_ON)
def demo(
    context: typer.Context,
    output_dir: Annotated[Path, typer.Option(help="Where the study and its results go.")] = Path(
        "neuroreuse-demo"
    ),
) -> None:
    """Simulate a small study, analyse it and print the table."""
    with TemporaryDirectory() as folder:
        # A second config file leaves --config free for the user.
        where = Path(folder) / "output.yaml"
        where.write_text(
            json.dumps({"output_dir": str(output_dir.resolve())}, ensure_ascii=False), "utf-8"
        )
        words = _snakemake(
            [
                *context.args,
                "--quiet",
                "rules",
                "reason",
                "--configfile",
                str(DEMO_CONFIG),
                str(where),
            ]
        )
        if status := subprocess.run(words, check=False).returncode:
            raise typer.Exit(status)
    if (output_dir / "report.html").exists():
        table(output_dir)


def _snakemake(arguments: list[str]) -> list[str]:
    """The command line. `--profile slurm` is the bundled profile, and cores default to all."""
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--profile=") else [word])
    ]
    for i, word in enumerate(words[:-1]):
        if word == "--profile" and (PROFILES / words[i + 1] / "config.yaml").is_file():
            words[i + 1] = str(PROFILES / words[i + 1])
    sized = any(word.startswith(("--cores", "-c", "--jobs", "-j", "--profile")) for word in words)
    return [
        sys.executable,
        "-m",
        "snakemake",
        *words,
        "--snakefile",
        str(SNAKEFILE),
        *([] if sized else ["--cores", "all"]),
    ]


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
