"""Each participant's lag and smoothing, from the validation scores."""

from neuroreuse.decoding.validation import SETTING_COLUMNS, choose_settings
from neuroreuse.ledger import Ledger
from neuroreuse.stages.job import PREPROCESS, Job
from neuroreuse.tsv import stack


def choose(job: Job) -> None:
    subjects = job.get("subjects")
    scores = job.gather("validation", subjects)
    each = (
        choose_settings(scores, name, pool, subjects, job.included)
        for name, pool in job.get("pool").items()
    )
    chosen, keys = stack(each, SETTING_COLUMNS), ["subject", "roi", "fwhm"]
    job.write_group({"settings": chosen, "validation": scores})

    tried = scores[~scores.fwhm.isin(job.get("fixed_smoothings"))].set_index(keys).index
    unused = tried.difference(chosen.set_index(keys).index).to_frame(index=False)
    for subject, own in unused.groupby("subject"):
        arrays = map(job.layout.subject(str(subject)).store.array, own.roi, own.fwhm, strict=True)
        Ledger(job.layout, PREPROCESS, str(subject)).remove(arrays)
