"""Each further target through the workflow at two sizes, and a whole cortex in each format."""

import shutil

import nibabel as nib
import numpy as np
import yaml
from nibabel.cifti2 import BrainModelAxis, SeriesAxis
from nibabel.gifti import GiftiDataArray
from nilearn.datasets import load_fsaverage

import neuroreuse as nr
from benchmarks.features import CLASSES, SIZES, TR, write_study
from benchmarks.timing import Row, job_costs, timed, timed_command
from neuroreuse.data.cortex import STRUCTURES
from support.running import BIN, snakemake

TARGETS = ("permutations", "generalisation", "patterns", "multiverse", "rest", "searchlight")
VERTICES = 10_242  # in a hemisphere of fsaverage5


def with_rest(root, images):
    """One decoder and one test of the features' study, and two of its runs backwards as rest."""
    for subject in ("sub-01", "sub-02"):
        for image in images[:2]:
            own = str(image).replace("sub-01", subject)
            nib.load(own).slicer[..., ::-1].to_filename(own.replace("task-see", "task-rest"))
    shutil.copy(root / "task-see_bold.json", root / "task-rest_bold.json")
    config = yaml.safe_load((root / "config.yaml").read_text())
    sides = {"before": "task-rest_run-1", "after": "task-rest_run-2"}
    return config | {
        "decoders": {"volume": config["decoders"]["volume"] | {"apply_to": "rest"}},
        "readouts": {"slope": config["readouts"]["slope"]},
        "tests": {key: {"slope": own["slope"]} for key, own in config["tests"].items()},
        "rest": {"route": sides | {"decoder": "volume", "order": CLASSES[:3], "step": 0.5}},
    }


def jobs(name, root, config, *targets):
    (path := root / "config.yaml").write_text(yaml.safe_dump(config))
    yield Row(f"{name}: `check`", timed_command(BIN / "neuroreuse", "check", path))
    seconds, done = timed(lambda: snakemake(path, *targets, cores=1))
    yield Row("... `snakemake`", seconds)
    for stage, costs in job_costs(done.text).items():
        yield Row(f"... its {stage}, a job", np.mean(costs, axis=0)[0], note=f"{costs[0][1]} MB")


def save_gifti(path, *arrays):
    nib.GiftiImage(darrays=[GiftiDataArray(*own) for own in arrays]).to_filename(path)


def as_cortex(root):
    """Every run as GIFTI and as CIFTI, with a mesh and a mask of the whole cortex."""
    rng, every = np.random.default_rng(0), np.arange(VERTICES)
    left, right = (BrainModelAxis.from_surface(every, VERTICES, name) for name in STRUCTURES)
    for image in sorted(root.rglob("*task-see*_bold.nii")):
        series = rng.standard_normal((nib.load(image).shape[3], 2 * VERTICES), "f4")
        stem = str(image).partition("_space")[0]
        for side, own in zip("LR", np.hsplit(series, 2), strict=True):
            save_gifti(f"{stem}_hemi-{side}_space-fsaverage5_bold.func.gii", *zip(own))
        cifti = nib.Cifti2Image(series, (SeriesAxis(0, TR, len(series)), left + right))
        cifti.to_filename(f"{stem}_space-fsLR_den-91k_bold.dtseries.nii")
    for side, mesh in zip("LR", load_fsaverage()["pial"].parts.values(), strict=True):
        points, faces = mesh.coordinates.astype("f4"), mesh.faces.astype("i4")
        save_gifti(root / f"mesh.{side}.surf.gii", (points, "pointset"), (faces, "triangle"))
        save_gifti(root / f"all.{side}.shape.gii", (np.ones(VERTICES, "f4"),))


def rows(folder):
    for size, dimensions in SIZES.items():
        images, events = write_study(root := folder / size / "bids", *dimensions)
        config = with_rest(root, images)
        yield from jobs(f"A {size} study", root, config, *TARGETS)
        options = {"tr": TR, "mask": root / "mask.nii.gz", "fwhm": 4}
        seen = nr.Runs(images, events, **options)
        rests = [
            nr.decode(seen, "kind", 5, apply_to=nr.Runs([image], None, **options))
            for image in sorted(images[0].parent.glob("*task-rest*"))
        ]
        seconds, _ = timed(lambda own=rests: nr.compare_rest(*own, order=CLASSES[:3], step=0.5))
        yield Row("... `compare_rest`", seconds)

    as_cortex(root)
    del config["decoders"]["volume"]["apply_to"], config["rest"]
    config |= {"mesh": "mesh.{hemi}.surf.gii", "rois": {"all": {"mask": "all.{hemi}.shape.gii"}}}
    for kind, space in (("GIFTI", "fsaverage5"), ("CIFTI", "fsLR")):
        own = config | {"space": space, "output_dir": f"../{space}"}
        yield from jobs(f"The large study as {kind}", root, own, "searchlight")
    stems = (str(image).partition("_space")[0] for image in images)
    bold = [f"{stem}_hemi-{{hemi}}_space-fsaverage5_bold.func.gii" for stem in stems]
    seconds, runs = timed(lambda: nr.Runs(bold, events, TR, mesh=root / config["mesh"], fwhm=4))
    yield Row("GIFTI in the library: `Runs`", seconds)
    yield Row("... `searchlight`", timed(lambda: nr.searchlight(runs, "kind", 5))[0])
