"""No stale result, and no needless work."""

import os
import shutil
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from neuroreuse.cli import app
from neuroreuse.resources import PACKAGE
from support.copies import copy_of_the_code
from support.running import dates_of, jobs_of, results_of, snakemake
from support.studies import CLASSES, SHAPE, Study, edit_image, load_table, make_study

pytestmark = pytest.mark.xdist_group("rerunning")
TUNED = {"decoders__seen__lag": [4, 6], "decoders__seen__validation": {"window": [4, 8]}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("original") / "bids", subjects=["01", "02"])
    snakemake(study.config)
    return study


@pytest.fixture
def done(original, tmp_path):
    """A finished study in a folder of its own, of which Snakemake has no record."""
    shutil.copytree(original.root.parent, tmp_path / "study")
    return Study(tmp_path / "study/bids")


def afresh(study, *targets):
    out = study.root.parent / "afresh"
    snakemake(study.config, *targets, "--config", f"output_dir={out}")
    return results_of(out)


def table(study):
    return CliRunner().invoke(app, ["table", str(study.out)])


@pytest.mark.slow
def test_only_what_depends_on_a_change_would_run_and_a_dry_run_changes_nothing(done, tmp_path):
    original, before = done.config.read_text(), results_of(done.out)
    for change, stages in (
        ({"readouts__shown__average": [4, 6]}, {"group"}),
        ({"readouts__shown__window": [0, 10]}, {"readout", "group"}),
        ({"decoders__seen__C": 0.1}, {"decode", "readout", "group"}),
        ({"confounds": ["trans_x"]}, {"preprocess", "participants", "decode", "readout", "group"}),
    ):
        jobs = jobs_of(snakemake(done.set(**change).config, "--dry-run", cwd=tmp_path))
        assert set(jobs) == stages | {"report"}
        done.config.write_text(original)
    assert not jobs_of(snakemake(done.config))
    assert results_of(done.out) == before
    assert jobs_of(snakemake(done.add_subject("03").config, "--dry-run"))["preprocess"] == 1


@pytest.mark.slow
def test_moving_or_renaming_the_study_recomputes_nothing(done, tmp_path):
    snakemake(done.set(decoders__seen__C=0.1).config, cwd=done.root.parent)  # leaves a record
    before = dates_of(done.out)
    moved = Study(done.root.parent.rename(tmp_path / "moved") / "bids")
    assert not jobs_of(snakemake(moved.config, cwd=moved.root.parent))
    renamed = Study(moved.root.rename(moved.root.with_name("raw")))
    assert not jobs_of(snakemake(renamed.config, cwd=renamed.root.parent))
    assert not jobs_of(snakemake(renamed.out / "code/config.yaml"))
    assert dates_of(renamed.out) == before
    assert "decode" in jobs_of(snakemake(renamed.set(decoders__seen__C=1).config, "group"))


@pytest.mark.slow
def test_a_change_to_the_reports_style_reruns_only_the_report(done, tmp_path):
    code = copy_of_the_code(tmp_path)
    with (code.package / "report/assets/report.css").open("a") as style:
        style.write("/* darker */\n")
    assert set(jobs_of(code.snakemake(done.config))) == {"report"}
    assert "/* darker */" in (done.out / "report.html").read_text()
    assert "darker" not in (PACKAGE / "report/assets/report.css").read_text()


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("group/clusters.tsv", "group"),
        ("figures/timecourses_shown_published.pdf", "report"),
        ("sub-01/sub-01_roi-box_readout-shown_probabilities.tsv.gz", "readout"),
    ],
)
@pytest.mark.slow
def test_a_deleted_output_is_remade(done, name, first):
    before = results_of(done.out)
    (done.out / name).unlink()
    assert next(iter(jobs_of(snakemake(done.config)))) == first
    assert (done.out / name).exists()
    assert results_of(done.out) == before


@pytest.mark.slow
def test_events_of_the_same_size_and_date_are_read_again(done):
    path, status, before = done.events(), done.events().stat(), results_of(done.out)
    path.write_text(
        path.read_text()
        .replace("\tcat\n", "\t#\n", 1)
        .replace("\tface\n", "\tcat\n", 1)
        .replace("#", "face")
    )
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size
    assert jobs_of(snakemake(done.config, "group")) == {"decode": 1, "readout": 1, "group": 1}
    assert results_of(done.out) == afresh(done, "group")
    assert not results_of(done.out).items() <= before.items()


@pytest.mark.parametrize("touch", ["by hand", "by Snakemake"])
@pytest.mark.slow
def test_touching_the_results_hides_no_change(done, touch):
    edit_image(done.bold(), lambda data: data[..., ::-1])
    if touch == "by hand":
        snakemake(done.config, "--until", "preprocess")
        for path in done.out.rglob("*"):
            os.utime(path, (time.time() + 3600,) * 2)
    else:
        snakemake(done.config, "--touch")
    snakemake(done.config, "group", "--rerun-triggers", "mtime")
    assert results_of(done.out) == afresh(done, "group")


@pytest.mark.slow
def test_nothing_stays_from_an_earlier_config(done):
    snakemake(done.set(**TUNED).config, "group")
    assert (done.out / "group/settings.tsv").exists()
    done.set(decoders__seen__lag=6, rois={"other": {"mask": "mask.nii.gz"}})
    done.set(tests={"families": {"f": {"readout": "shown", "contrasts": "trial_type"}}})
    snakemake(done.config, "group")
    assert results_of(done.out) == afresh(done, "group")
    assert not list(done.out.glob("figures/*"))
    assert "not made for these results" in table(done).output


@pytest.mark.slow
def test_the_table_of_an_earlier_run_is_never_passed_off_as_the_last_ones(done):
    assert table(done).exit_code == 0
    config = done.config.read_text()
    assert snakemake(done.set(sead=1).config, check=False).returncode
    shown = table(done)
    assert (shown.exit_code, "from an earlier run" in shown.output) == (1, True)
    done.config.write_text(config)
    snakemake(done.config)
    assert table(done).exit_code == 0

    edit_image(done.bold(), lambda data: 0 * data)  # which only the job finds out
    assert snakemake(done.config, check=False).returncode
    shown = table(done)
    assert (shown.exit_code, "there is no table" in shown.output) == (1, True)
    assert "constant" in (done.out / "logs/preprocess/01.log").read_text()


@pytest.mark.parametrize("absolute", [True, False])
@pytest.mark.slow
def test_asking_for_a_file_by_name_runs_its_checks(done, absolute):
    out = done.out if absolute else done.out.relative_to(done.root.parent)
    done.set(decoders__seen__classifier={"name": "sklearn.svm.LinearSVC"})
    asked = snakemake(done.config, out / "group/patterns.tsv", cwd=done.root.parent, check=False)
    assert "needs the default decoder" in asked.text
    done.confounds().write_text("trans_x\n1\n")
    asked = snakemake(done.config, out / "group/statistics.tsv", cwd=done.root.parent, check=False)
    assert "1 rows for the 90 volumes" in asked.text


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_on_any_number_of_cores(tmp_path):
    study = make_study(tmp_path / "my study {1}", subjects=["NA", "None"])
    study.set(
        rois__same={"mask": "mask.nii.gz"},
        decoders__seen__lag=[4, 6],
        decoders__seen__validation={"window": [4, 8]},
    )
    for name, cores in (("one", 1), ("many cores", 4)):
        snakemake(study.config, "group", "--config", f"output_dir={tmp_path / name}", cores=cores)
    assert len(results_of(tmp_path / "one")) > 30
    assert results_of(tmp_path / "one") == results_of(tmp_path / "many cores")


def test_a_fault_stops_the_workflow_before_any_job_and_without_a_traceback(study):
    done = snakemake(study.set(sead=1).config, check=False)
    assert done.returncode != 0
    assert "Did you mean 'seed'" in done.text
    assert "Traceback" not in done.text
    assert not study.out.exists()


@pytest.mark.slow
def test_only_the_chosen_smoothing_is_kept_and_another_is_made_again_if_needed(tmp_path):
    study = make_study(tmp_path / "bids", subjects=["01", "02"])
    study.set(decoders__seen__fwhm=[0, 8], decoders__seen__validation={"window": [4, 8]})

    def kept():
        return {path.name[4:6]: path.name.split("_")[2] for path in study.out.rglob("*.npy")}

    snakemake(study.config, "group")
    assert kept() == {"01": "fwhm-0", "02": "fwhm-0"}
    assert len(list(study.out.rglob("*.npy"))) == 2
    assert not jobs_of(snakemake(study.config, "group"))

    # Newcomers whose patterns are flat, and whose noise only smoothing can remove.
    rng = np.random.default_rng(0)
    for subject in ("03", "04"):
        study.add_subject(subject, size=0)
        for run in (1, 2, 3):
            events = load_table(study.events(run, subject))
            during = np.abs(2.0 * np.arange(90) - events.onset.to_numpy()[:, None] - 6) <= 2
            waves = np.cos(np.indices(SHAPE) / 2)[events.trial_type.map(CLASSES.index)]
            rough = 3000 * np.diff(rng.standard_normal((12, 13, 11, 90)), 6, axis=0)[:, :7, :5]
            signal = 200 * np.tensordot(waves, during, (0, 0))
            edit_image(study.bold(run, subject), lambda _, own=signal + rough / 30: own)
    assert jobs_of(snakemake(study.config, "group"))["preprocess"] == 2
    assert kept()["01"] == "fwhm-8"
    assert results_of(study.out) == afresh(study, "group")

    jobs = jobs_of(snakemake(study.set(decoders__seen__validation__window=[4, 6]).config, "group"))
    assert (jobs["validate"], jobs["preprocess"]) == (4, 0)
    assert len(list(study.out.rglob("*.npy"))) == 4
    next(study.out.rglob("*.npy")).unlink()
    assert jobs_of(snakemake(study.config, "--dry-run"))["preprocess"] == 1
