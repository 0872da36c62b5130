"""A participant's time courses by role, for every readout and ROI."""

from neuroreuse.decoding.evidence import evidence_from_table
from neuroreuse.inputs.events import ABSENT
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.readout.reader import (
    COURSE_COLUMNS,
    PROBABILITY_COLUMNS,
    ROLE_COLUMNS,
    Reader,
    untested,
)
from neuroreuse.tsv import read_tsv, stack, write_tsv


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    settings, files, events = participant.settings, participant.files, participant.events
    scans = Store(files.store()).scans
    training = read_tsv(files.table("training"))
    applied = {(readout.decoder, readout.task) for readout in settings.readouts.values()}
    decoded = {key: evidence_from_table(read_tsv(files.evidence(*key)), scans) for key in applied}

    courses, roles = [], []
    for name, readout in settings.readouts.items():
        if not (evidence := decoded[readout.decoder, readout.task]):
            reason = training.note[training.decoder == readout.decoder].iloc[0]
            courses.append(
                untested(
                    name,
                    readout,
                    list(settings.rois),
                    reason or f"there is no run of task '{readout.task}'",
                )
            )
            for roi in settings.rois:
                write_tsv(files.probabilities(roi, name), stack([], PROBABILITY_COLUMNS))
            continue
        classes = next(iter(evidence.values())).classes
        reader = Reader(name, readout, settings.decoders[readout.decoder], classes, events, scans)
        courses.append(reader.time_courses(evidence))
        roles.append(reader.role_table())
        for roi, own in evidence.items():
            write_tsv(files.probabilities(roi, name), reader.probability_table(own))
    write_tsv(files.table("timecourses"), stack(courses, COURSE_COLUMNS))
    write_tsv(files.table("roles"), stack(roles, ROLE_COLUMNS))
    write_tsv(files.table("events"), events.drop(columns="bids_file").replace(ABSENT, ""))
