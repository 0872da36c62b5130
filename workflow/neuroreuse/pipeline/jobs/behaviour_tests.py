"""Behavioural summaries, their tests, and each agent's fit to each participant."""

import pandas as pd

from neuroreuse.gem.behaviour import summaries
from neuroreuse.gem.behaviour.statistics import behaviour_tests
from neuroreuse.gem.models.fitting import Choices, fit_agents
from neuroreuse.pipeline.games import included_games
from neuroreuse.pipeline.jobs import Job
from neuroreuse.seeds import generator
from neuroreuse.tsv import by_subject, write_tsv


def run(job: Job) -> None:
    plan, games = job.plan, included_games(job.plan)
    cities = {
        s: summaries.options(game.blocks, generator(plan.settings.seed, "lots", s))
        for s, game in games.items()
    }
    choices = {subject: Choices.of(game.blocks) for subject, game in games.items()}
    fits = by_subject({subject: fit_agents(own) for subject, own in choices.items()})
    people = by_subject(
        {subject: pd.DataFrame([summaries.summary(own)]) for subject, own in cities.items()}
    )
    people = people.merge(fits.loc[fits.model == "sfgpi", ["subject", "lapse"]])
    profiles = by_subject(
        {subject: summaries.choice_profiles(own) for subject, own in cities.items()}
    )
    estimates = by_subject({subject: game.estimates for subject, game in games.items()})
    agents = pd.concat(
        summaries.agent_profiles(cities[subject], choices[subject]) for subject in games
    )
    tables = {
        "behaviour": people,
        "behaviour_tests": behaviour_tests(people.set_index("subject"), profiles, estimates),
        "learning": by_subject(
            {subject: summaries.learning_curve(own) for subject, own in cities.items()}
        ),
        "choices": profiles,
        "agent_choices": agents.groupby(list(agents.columns[:-1]), sort=False, dropna=False)
        .share.mean()
        .reset_index(),
        "estimates": estimates,
        "model_fits": fits,
    }
    for name, table in tables.items():
        write_tsv(plan.layout.group(name), table, plan.simulated)
