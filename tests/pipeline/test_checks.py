import gzip
import re
import shutil

import nibabel as nib
import numpy as np
import pytest
from typer.testing import CliRunner

from neuroreuse.cli import app
from neuroreuse.data.sizes import Size
from neuroreuse.errors import InputError
from neuroreuse.pipeline.summary import remarks
from neuroreuse.resources import ROOT
from support.running import analyse, checked_plan
from support.studies import AFFINE, SHAPE, edit_image, edit_table, make_study


def events(change, run=2):
    return lambda study: edit_table(study.events(run), change)


def confounds(change):
    return lambda study: edit_table(study.confounds(2), change)


def setting(**changes):
    return lambda study: study.set(**changes)


def truncate(study):
    study.bold(2).write_bytes(study.bold(2).read_bytes()[:40_000])


def unfetch(study):
    study.bold(2).unlink()
    study.bold(2).symlink_to("../../.git/annex/objects/XY/MD5E-s1--0.nii.gz")


def second(entity):
    def add(study):
        for value in ("2", "3"):
            shutil.copy(
                study.bold(2), str(study.bold(2)).replace("_space", f"_{entity}-{value}_space")
            )
        study.bold(2).unlink()

    return add


def shift_grid(study):
    nib.Nifti1Image(nib.load(study.bold(2)).get_fdata(), AFFINE + np.eye(4, k=3)).to_filename(
        study.bold(2)
    )


def enormous(study):
    header = nib.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000, 90))
    study.bold(2).write_bytes(gzip.compress(header.binaryblock + bytes(4)))


def old_slice_timing(study):
    (study.root / "task-see_bold.json").write_text('{"RepetitionTime": 2, "SliceTiming": [0, 1]}')


def unoriented(study):
    nib.Nifti1Image(np.ones(SHAPE, "u1"), None).to_filename(study.root / "mask.nii.gz")


def other_space(study):
    name = "space-MNI152NLin6Asym_mask.nii.gz"
    (study.root / "mask.nii.gz").rename(study.root / name)
    study.set(rois__box__mask=name)


def as_scanned(study):
    for run in (1, 2, 3):
        for path in (study.bold(run), study.sidecar(run)):
            shutil.copy(path, str(path).replace("_space-T1w", ""))
    study.set(space="func")


def multi_echo(study):
    sidecar = study.events(2).with_name("sub-01_task-see_run-2_echo-1_bold.json")
    sidecar.write_text('{"RepetitionTime": 2, "SliceTiming": [0, 1]}')


FAULTS = {
    "event after the run": (
        events(lambda e: e.assign(onset=e.onset + 60)),
        r"run-2_events.tsv, event at .*outside the run",
    ),
    "milliseconds": (
        events(lambda e: e.assign(onset=e.onset * 1000)),
        "run-2_events.tsv.*milliseconds",
    ),
    "column missing in one run": (
        events(lambda e: e.rename(columns={"trial_type": "trialtype"})),
        "run-2_events.tsv: there is no column 'trial_type'. Did you mean 'trialtype'",
    ),
    "class in one run only": (
        events(lambda e: e.replace("cat", "dog")),
        "no trial of class 'dog' to train on for task-see_run-2",
    ),
    "class in two spellings": (events(lambda e: e.replace("cat", "Cat")), "both 'Cat' and 'cat'"),
    "selection finds nothing": (
        setting(decoders__seen__events={"trial_type": "hose"}),
        "'hose', which no event has. Did you mean 'house'",
    ),
    "short confounds": (
        confounds(lambda c: c[1:]),
        "run-2_desc-confounds.*89 rows for the 90 volumes",
    ),
    "gap in confounds": (
        confounds(lambda c: c.assign(rot_x=c.rot_x.mask(c.index == 9))),
        "line 11, column 'rot_x'",
    ),
    "unknown confound": (setting(confounds="tran_x"), "Did you mean 'trans_x'"),
    "scrubbed away": (
        setting(scrub={"framewise_displacement": 0.001}),
        "run-1.*1 of 90 volumes are left",
    ),
    "empty ROI": (
        lambda s: edit_image(s.root / "mask.nii.gz", np.zeros_like),
        "mask.nii.gz: ROI 'box' is empty",
    ),
    "missing mask": (setting(rois__box__mask="sub-{subject}.nii"), "sub-01.nii: No such file"),
    "no segmentation": (setting(rois__box={"freesurfer": "cuneus"}), "Set `freesurfer_dir`"),
    "single run": (setting(entities={"run": 2}), "there is only one"),
    "truncated image": (truncate, "run-2.*truncated"),
    "unfetched image": (unfetch, "datalad get .*run-2"),
    "enormous image": (enormous, "run-2.*limited to"),
    "3-D image": (lambda s: edit_image(s.bold(2), lambda d: d[..., 0]), "must be 4-D"),
    "another grid": (shift_grid, "run-2.*another voxel grid.*--output-spaces"),
    "two resolutions": (second("res"), "`entities: {res: 2}`"),
    "two acquisitions": (second("acq"), "`entities: {acq: 2}`"),
    "run not preprocessed": (lambda s: s.bold(2).unlink(), r"skip_runs: \[sub-01_task-see_run-2\]"),
    "run without events": (lambda s: s.events(2).unlink(), "run-2.*no events file"),
    "participant not preprocessed": (
        lambda s: (s.root / "sub-02").mkdir(),
        "sub-02: this participant has no preprocessed data",
    ),
    "unknown participant": (setting(participants="1"), "sub-1, who is not here. Did you mean '01'"),
    "unknown task": (
        setting(decoders__seen__task="se", readouts__shown__task="se"),
        "Did you mean 'see'",
    ),
    "no TR": (lambda s: s.sidecar(2).write_text("{}"), "RepetitionTime is missing"),
    "TR in milliseconds": (
        lambda s: s.sidecar(2).write_text('{"RepetitionTime": 2000}'),
        "is 2000. Give it in seconds",
    ),
    "two TRs": (lambda s: s.sidecar(2).write_text('{"RepetitionTime": 2.1}'), "don't line up"),
    "unknown slice timing": (old_slice_timing, "Set `start_time`"),
    "tuning one participant": (
        setting(decoders__seen__lag=[4, 6], decoders__seen__validation={"window": [4, 8]}),
        "there are no others",
    ),
    "average between volumes": (setting(readouts__shown__average=[4.5, 5.5]), "holds no volume"),
    "a mask without orientation": (unoriented, "mask.nii.gz: qform_code and sform_code"),
    "a mask of another space": (other_space, "named for space MNI152NLin6Asym"),
    "runs as they were scanned": (as_scanned, "each run lies as it was scanned.*`space` to T1w"),
    "multi-echo slice timing": (multi_echo, "Set `start_time`"),
    "sidecars disagree": (
        lambda s: (s.root / "task-see_bold.json").write_text('{"RepetitionTime": 2.5}'),
        r"preproc_bold.json: RepetitionTime is 2 here, and 2.5 in .*task-see_bold.json",
    ),
    "sparse sampling": (
        lambda s: s.sidecar(2).write_text('{"VolumeTiming": [0, 3]}'),
        "sparse sampling, which is not supported",
    ),
    "nothing to scrub by": (
        lambda s: (
            confounds(lambda c: c.assign(framewise_displacement=np.nan))(s),
            s.set(scrub={"framewise_displacement": 9}),
        ),
        "run-2.*'framewise_displacement'.*out of `scrub`",
    ),
    "one value matches nothing": (
        setting(readouts__shown__events={"trial_type": ["cats", "face", "house"]}),
        "trial_type 'cats'. Did you mean 'cat'",
    ),
    "unknown level": (
        setting(
            readouts__shown__by="trial_type",
            tests={
                "families": {"f": {"readout": "shown", "contrasts": "trial_type", "level": "cta"}}
            },
        ),
        "no level 'cta'. Did you mean 'cat'",
    ),
    "unknown run to skip": (setting(skip_runs="sub-01_run-22"), "Did you mean 'sub-01_run-2'"),
    "unknown value of an entity": (setting(entities={"run": [1, 2, 4]}), "no file has '4'"),
    "unknown atlas label": (
        setting(rois__box={"atlas": "mask.nii.gz", "labels": [1, 3]}),
        "label 3, which this atlas lacks. The nearest is 1",
    ),
    "a class spelt otherwise by someone": (
        lambda s: s.add_subject("02", classes=("cat", "Face", "house")),
        "sub-02 has 'Face' where sub-01 has 'face'",
    ),
    "a test without events": (
        lambda s: (
            [events(lambda e: e.assign(cued=np.nan), run)(s) for run in (1, 2, 3)],
            s.set(readouts__shown__roles=["cued"]),
        ),
        "role 'cued' cannot be estimated: no event has this role.*sub-01",
    ),
    "output among the inputs": (setting(output_dir="derivatives/fmriprep"), "never written to"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_before_anything_runs(study, fault):
    spoil, message = FAULTS[fault]
    spoil(study)
    with pytest.raises(InputError, match=message):
        checked_plan(study.config)
    assert not study.out.exists()


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("two resolutions", {"entities": {"res": "02"}}),
        ("run not preprocessed", {"skip_runs": "sub-01_run-02"}),
        ("participant not preprocessed", {"participants": "01"}),
        ("unknown slice timing", {"start_time": 1}),
        ("class in two spellings", {"rename": {"values": {"trial_type": {"Cat": "cat"}}}}),
    ],
)
@pytest.mark.slow
def test_the_remedy_that_a_message_names_works(study, fault, remedy):
    FAULTS[fault][0](study)
    course = analyse(study.set(**remedy).config)["statistics"].iloc[0]
    assert course["mean"] > course["null"] + 0.1


def test_damage_that_only_reading_reveals_names_the_image(study):
    content = bytearray(study.bold(2).read_bytes())
    content[len(content) // 2] ^= 1
    study.bold(2).write_bytes(content)
    with pytest.raises(InputError, match=r"run-2.*damaged"):
        analyse(study.config)
    assert not list(study.out.rglob("*.npy"))


def test_a_run_that_misses_an_roi_is_named(study):
    edit_image(study.bold(2), np.zeros_like)
    with pytest.raises(InputError, match=r"run-2.*every voxel of ROI 'box' is constant"):
        analyse(study.config)


def test_check_reports_every_problem_at_once(study):
    study.add_subject("02").add_subject("03")
    for fault in ("milliseconds", "empty ROI"):
        FAULTS[fault][0](study)
    edit_table(study.confounds(1), lambda table: table[1:])
    study.bold(1, "02").unlink()
    study.sidecar(3, "03").write_text("{")
    study.events(3, "03").write_text("nothing")
    done = CliRunner().invoke(app, ["check", str(study.config)])
    assert done.exit_code == 1
    for cause in (
        "milliseconds",
        "89 rows",
        "no preprocessed image",
        "Mend the JSON",
        "no header line",
    ):
        assert cause in done.output


def check(study):
    return CliRunner().invoke(app, ["check", str(study.config)])


def test_faults_in_three_runs_of_one_participant_are_all_named(study):
    unfetch(study)
    edit_table(study.confounds(1), lambda table: table[1:])
    events(lambda e: e.assign(onset=e.onset * 1000), 3)(study)
    causes = ("run-2.*datalad get", "run-1.*89 rows", "run-3.*milliseconds")
    lines = check(study).output.splitlines()
    assert len(lines) == 3
    assert all(any(re.search(cause, line) for line in lines) for cause in causes)


def test_six_mistakes_in_a_config_are_six_lines(study):
    study.set(
        hihg_pass=0.01,
        decoders__seen__lag="six",
        decoders__seen__resample=5,
        readouts__shown__decoder="sene",
        readouts__shown__window=[12, 0],
        tests={"families": {"f": {"readout": "shown", "contrasts": "trial_type", "rois": "bx"}}},
    )
    lines = check(study).output.splitlines()
    assert len(lines) == 6, lines
    for hint in ("'high_pass'", "not 'six'", "'resamples'", "'seen'?", "start first", "'box'?"):
        assert sum(hint in line for line in lines) == 1


def test_one_cause_is_one_message(study):
    study.add_subject("02")
    for path in study.root.rglob("*confounds*"):
        edit_table(path, lambda table: table[1:])
    (line,) = check(study).output.splitlines()
    assert re.search("89 rows.*Likewise 5 more, such as sub-01_task-see_run-2", line)


@pytest.mark.slow
def test_rows_without_an_onset_and_runs_without_events_are_counted(study):
    study.add_subject("01", runs=4)
    events(lambda e: e.assign(onset=e.onset.mask(e.index < 2)))(study)
    events(lambda e: e[:0], 4)(study)
    events(lambda e: e.assign(onset=e.onset.mask(e.index == 0, -4)), 1)(study)
    assert "run-2 has 2 events without an onset" in (said := check(study).output)
    assert "run-4 has no events" in said
    results = analyse(study.config, "report")
    assert "run-2 has 2 events without an onset" in results.layout.report.read_text()
    training = results["training"]
    assert training.query("fold == 'task-see_run-4'").trials.sum() == 3 * 12 - 2


def test_what_memory_cannot_hold_is_refused_at_once():
    Size().require_memory("01")
    with pytest.raises(InputError, match=r"sub-01: `decode` needs about \d+ GB"):
        Size(trials=20_000, roi_voxels=(2_000_000,), longest_run=9, smoothings=1).require_memory(
            "01"
        )


def test_check_prints_counts_and_needs(study):
    done = CliRunner().invoke(app, ["check", str(study.config)])
    counts = analyse(study.config)["training"].query("fold == 'task-see_run-2'").trials
    assert ["01", "task-see_run-2", *map(str, counts)] in [
        line.split() for line in done.output.splitlines()
    ]
    assert "Needs about 0.1 GB of disk," in done.output


def test_check_gives_the_most_disk_at_once_and_what_is_kept():
    plan = checked_plan(ROOT / "config/config.yaml", simulation={"voxel_size": 2, "brain_scale": 1})
    said = " ".join(remarks(plan, {}))
    peak, kept = re.findall(r"([\d.]+) GB (?:of disk at once|once)", said)
    assert "`searchlight` job takes up to 6 GB more disk" in said
    assert float(peak) / float(kept) == pytest.approx(3, abs=0.15)


def test_resources_follow_the_data(study):
    plan = checked_plan(study.config)
    small, full = plan.findings["01"].size, Size()
    stored = analyse(study.config).layout.subject("01").store.array("box", 4).stat().st_size
    assert small.grid_voxels == np.prod(SHAPE)
    assert small.disk_bytes(1) - small.disk_bytes(0) == pytest.approx(stored, abs=200)
    for stage in ("preprocess", "decode"):
        assert small.memory_mb(stage) < full.memory_mb(stage) < full.memory_mb(stage, threads=4)
        assert small.minutes(stage) < full.minutes(stage)


@pytest.mark.slow
def test_motion_is_flagged_in_any_study(tmp_path):
    study = make_study(tmp_path / "bids", subjects=list("123456789"), runs=2)
    for run in (1, 2):
        edit_table(study.confounds(run, "4"), lambda c: c.assign(framewise_displacement=3))
    edit_table(study.confounds(1, "5"), lambda c: c.assign(framewise_displacement=0.6))
    people = analyse(study.config, "participants", exclude={"flagged": True})["participants"]
    assert list(people.subject[people.excluded]) == ["4"]
    assert "motion" in people.reason[3]
