"""The games that enter the behavioural analyses."""

import pandas as pd

from neuroreuse.errors import InputError
from neuroreuse.gem.behaviour.game import Game
from neuroreuse.gem.exclusion import day_scores, flags
from neuroreuse.pipeline.gathering import included
from neuroreuse.pipeline.participant import Participant
from neuroreuse.pipeline.plan import Plan


def included_games(plan: Plan) -> dict[str, Game]:
    exclude = plan.settings.exclude
    events = {subject: Participant(plan, subject).events for subject in plan.subjects}
    subjects = [subject for subject in events if subject not in exclude.participants]
    if plan.excludes_by_motion:
        subjects = included(plan)
    elif exclude.flagged:
        reasons = flags(pd.DataFrame(map(day_scores, events.values()), list(events)), {})
        subjects = [subject for subject in subjects if not reasons[subject]]
    if not subjects:
        raise InputError("`exclude` leaves nobody. Shorten it.")
    return {
        subject: Game(events[subject], plan.subjects[subject].estimates) for subject in subjects
    }
