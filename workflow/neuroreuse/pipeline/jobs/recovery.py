"""Model and parameter recovery on the participants' own trials."""

from neuroreuse.gem.models.fitting import Choices
from neuroreuse.gem.models.recovery import model_matrix, parameter_recovery, recover
from neuroreuse.pipeline.games import included_games
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    settings, layout = job.plan.settings, job.plan.layout
    designs = [Choices.of(game.blocks) for game in included_games(job.plan).values()]
    recovered = recover(designs, settings.recoveries, settings.seed)
    write_tsv(layout.group("recovery"), recovered, simulated=True)
    write_tsv(layout.group("model_recovery"), model_matrix(recovered), simulated=True)
    write_tsv(layout.group("parameter_recovery"), parameter_recovery(recovered), simulated=True)
