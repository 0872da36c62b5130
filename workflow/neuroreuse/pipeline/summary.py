"""What `neuroreuse check` says about inputs that have passed."""

from collections.abc import Iterator, Mapping

import pandas as pd

from neuroreuse.config.schema import UNSET
from neuroreuse.data.sizes import Size
from neuroreuse.pipeline.plan import Plan
from neuroreuse.pipeline.rehearsal import Findings
from neuroreuse.tsv import by_subject

MAX_ROWS, MAX_COLUMNS = 40, 16


def trial_counts(
    findings: Mapping[str, Findings], every_fold: bool
) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each decoder, the training trials of each class: by fold, or their range over folds."""
    for name in dict.fromkeys(name for own in findings.values() for name in own.counts):
        counts = {
            subject: own.counts[name] for subject, own in findings.items() if name in own.counts
        }
        table = by_subject(counts).pivot_table(
            index=["subject", "fold"], columns="class", values="trials", sort=False
        )
        table, title = (
            table.fillna(0).astype(int),
            f"Decoder '{name}': training trials of each class",
        )
        if table.shape[1] > MAX_COLUMNS:
            ends = {"fewest": table.min(axis=1), "most": table.max(axis=1)}
            table = pd.DataFrame({"classes": (table > 0).sum(axis=1)} | ends)
        if every_fold or len(table) <= MAX_ROWS:
            yield f"{title}, for each held-out fold", table.reset_index(allow_duplicates=True)
        else:
            low, high = (table.groupby("subject").agg(end).astype(str) for end in ("min", "max"))
            yield (
                f"{title}, from fold to fold (--folds lists each)",
                (low + "-" + high).reset_index(allow_duplicates=True),
            )


def remarks(plan: Plan, findings: Mapping[str, Findings]) -> Iterator[str]:
    """All that will be left out, and what the run needs."""
    for subject, own in findings.items():
        yield from (f"sub-{subject}: {remark}." for remark in own.remarks)
    if plan.config.derivatives_dir == UNSET:
        targets = "`behaviour`" if plan.config.study else "`calibration` and `power`"
        yield f"There is no `derivatives_dir`, so only events were checked. They serve {targets}."
        return
    usual = plan.simulation[1] if plan.simulation else Size()
    sizes = [own.size for own in findings.values()] or [usual] * len(plan.subjects)
    kept, peak = (
        max(sum(size.disk_bytes(count) for size in sizes) / 1e9, 0.1)
        for count in (plan.config.kept_smoothings, len(plan.config.smoothings))
    )
    after = f" at once ({kept:.1f} GB once smoothing is chosen)" * (kept < peak)
    heavy = ("masks", "preprocess", "validate", "decode", "readout")
    memory = max(size.memory_mb(work) for size in sizes for work in heavy)
    runs = pd.Series({subject: len(plan.inputs(subject).runs) for subject in plan.subjects})
    if runs.any():
        most = runs.mode().max()
        yield from (
            f"sub-{s} has {n} runs, where most have {most}." for s, n in runs[runs != most].items()
        )
        yield f"Participants: {len(runs)}. Runs: {runs.sum()}."
    yield (
        f"Needs about {peak:.1f} GB of disk{after}, and up to {memory / 1000:.1f} GB of"
        " memory for each core."
    )
    if (brain := max(size.brain_bytes for size in sizes) * plan.config.kept_smoothings) > 1e9:
        yield f"Each `searchlight` job takes up to {brain / 1e9:.0f} GB more disk while it runs."
