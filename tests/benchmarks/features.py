"""Each kind of decoder and test through the library, the workflow and the command, at two sizes."""

import json

import nibabel as nib
import numpy as np
import pandas as pd
import yaml

import neuroreuse as nr
from benchmarks.timing import Row, job_costs, timed, timed_command
from support.running import BIN, snakemake
from support.studies import AFFINE, save_table

SIZES = {"small": (3, 30, (6, 7, 5)), "large": (9, 110, (23, 19, 17))}  # runs, events, voxels
TR, CLASSES = 1.5, list("abcdef")
DECODERS = {
    "volume": {"label": "kind", "lag": 5},
    "volumes": {"label": "kind", "lag": 4, "duration": 3, "samples": "volumes"},
    "beta": {"label": "kind", "samples": "beta"},
    "selected": {"label": "kind", "lag": 5, "voxels": 150},
    "template": {"label": "item", "lag": 5, "model": "template"},
    "angle": {"label": "angle", "lag": 5, "model": "ridge", "period": 180},
}
TIMES = {"window": [0, 12], "average": [4, 8]}
TESTS = {
    "levels": ("volume", {"roles": "cued", "by": "memory"} | TIMES, {"levels": ["hit", "miss"]}),
    "slope": ("volume", {"roles": "cued"} | TIMES, {"slope": "rt"}),
    "order": ("volume", {"order": "route", "step": 0.5, "window": [0, 16]}, {}),
    "items": ("template", {"roles": "item"} | TIMES, {}),
    "angles": ("angle", {"roles": "angle"} | TIMES, {}),
}


def write_run(func, name, count, shape, rng):
    events = pd.DataFrame({"onset": rng.uniform(4, 8, count).cumsum().round(2), "duration": 1})
    events = events.assign(
        kind=rng.permutation(np.resize(CLASSES, count)),
        cued=rng.choice(CLASSES, count),
        item=rng.permutation(count),
        angle=rng.integers(180, size=count),
        memory=rng.choice(["hit", "miss"], count),
        rt=rng.random(count).round(3),
        route=["|".join(rng.permutation(CLASSES)[:3]) for _ in range(count)],
    )
    save_table(table := func / f"{name}_events.tsv", events)
    data = rng.standard_normal((*shape, int((6.5 * count + 30) / TR)), "f4")
    image = func / f"{name}_space-T1w_desc-preproc_bold.nii"
    nib.Nifti1Image(data, AFFINE).to_filename(image)
    return image, table


def write_study(root, runs, count, shape):
    """Two participants. Returns the first's images and events."""
    rng = np.random.default_rng(0)
    for subject in ("sub-02", "sub-01"):
        (func := root / subject / "func").mkdir(parents=True)
        names = (f"{subject}_task-see_run-{run + 1}" for run in range(runs))
        files = [write_run(func, name, count, shape, rng) for name in names]
    nib.Nifti1Image(np.ones(shape, "u1"), AFFINE).to_filename(root / "mask.nii.gz")
    (root / "task-see_bold.json").write_text(json.dumps({"RepetitionTime": TR}))
    families = {
        name: {"readout": name, "contrasts": keys.get("roles", "order")} | entry
        for name, (_, keys, entry) in TESTS.items()
    }
    config = {"bids_dir": ".", "derivatives_dir": ".", "output_dir": "../out", "space": "T1w"} | {
        "confounds": "none",
        "rois": {"all": {"mask": "mask.nii.gz"}},
        "decoders": {name: own | {"task": "see", "fwhm": 4} for name, own in DECODERS.items()},
        "readouts": {n: keys | {"decoder": d, "task": "see"} for n, (d, keys, _) in TESTS.items()},
        "tests": {"families": families, "predictions": {n: {"family": n} for n in families}},
    }
    (root / "config.yaml").write_text(yaml.safe_dump(config))
    return map(list, zip(*files, strict=True))


def library(root, images, events):
    seconds, runs = timed(lambda: nr.Runs(images, events, TR, mask=root / "mask.nii.gz", fwhm=4))
    yield Row("... `Runs`", seconds)
    decoded = {}
    for name, keys in DECODERS.items():
        seconds, decoded[name] = timed(lambda keys=keys: nr.decode(runs, **keys))
        yield Row(f"... `decode`, {name}", seconds)
    for name, (decoder, keys, entry) in TESTS.items():
        people = dict.fromkeys("12", decoded[decoder])
        seconds, _ = timed(lambda own=people, keys=keys | entry: nr.group_test(own, **keys))
        yield Row(f"... `group_test` of two, {name}", seconds)
    readout = TESTS["slope"][1] | TESTS["slope"][2]
    yield Row(
        "... `searchlight`", timed(lambda: nr.searchlight(runs, "kind", 5, readout=readout))[0]
    )


def rows(folder):
    for size, dimensions in SIZES.items():
        images, events = write_study(root := folder / size / "bids", *dimensions)
        config = root / "config.yaml"
        yield Row(f"A {size} study: `check`", timed_command(BIN / "neuroreuse", "check", config))
        seconds, done = timed(lambda config=config: snakemake(config, cores=1))
        yield Row("... `snakemake`", seconds)
        for stage, costs in job_costs(done.text).items():
            yield Row(f"... its {stage}, a job", np.mean(costs, axis=0)[0])
        again = timed_command(BIN / "neuroreuse", "run", config)
        yield Row("... `neuroreuse run`, with nothing to do", again)
        yield from library(root, images, events)
