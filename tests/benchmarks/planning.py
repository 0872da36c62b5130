"""The checks and a dry run, on 22 runs a participant."""

from benchmarks.datasets import full_size_study
from benchmarks.timing import Row, timed, timed_command
from support.running import BIN, snakemake


def rows(folder):
    config = full_size_study(folder, participants=380, distinct=1)
    everyone = config.read_text()
    for count in (38, 380):
        config.write_text(
            f"{everyone}participants: [{', '.join(f'{i + 1:02}' for i in range(count))}]\n"
        )
        yield Row(
            f"`neuroreuse check`, {count} participants",
            timed_command(BIN / "neuroreuse", "check", config),
        )
        for work in ("First dry run, with the checks", "Later dry runs"):
            yield Row(
                f"{work}, {count} participants", timed(lambda: snakemake(config, "--dry-run"))[0]
            )
