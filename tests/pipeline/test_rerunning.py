import os
import shutil

from neuroreuse.pipeline.recipes import recipe
from support.running import checked_plan, jobs_of, results_of, snakemake
from support.studies import edit_table, make_study

REPORT = {"describe", "report"}


def test_only_what_depends_on_a_change_runs_again_from_any_folder(study, tmp_path):
    snakemake(study.config)
    assert not jobs_of(snakemake(study.config, cwd=tmp_path))
    original = study.config.read_text()
    for change, stages in (
        ({"readouts__shown__average": [4, 6]}, {"group"}),
        ({"readouts__shown__window": [0, 10]}, {"readout", "group"}),
        ({"decoders__seen__C": 0.1}, {"decode", "readout", "group"}),
        ({"confounds": ["trans_x"]}, {"preprocess", "participants", "decode", "readout", "group"}),
    ):
        study.set(**change)
        assert (
            set(jobs_of(snakemake(study.config, "--dry-run", cwd=study.root.parent)))
            == stages | REPORT
        )
        study.config.write_text(original)

    # Neither a lost record nor a profile that trusts file times alone may keep an old number.
    before = study.out.joinpath("group/timecourses.tsv").read_text()
    shutil.rmtree(study.out / ".snakemake")
    study.set(decoders__seen__lag=4)
    done = snakemake(
        study.config, "--rerun-triggers", "mtime", "--directory", tmp_path / "elsewhere"
    )
    assert set(jobs_of(done)) == {"decode", "readout", "group"} | REPORT
    assert study.out.joinpath("group/timecourses.tsv").read_text() != before

    study.add_subject("02")
    assert jobs_of(snakemake(study.config, "--dry-run"))["preprocess"] == 1


def test_an_input_replaced_by_an_older_file_changes_the_recipes(study):
    def recipes():
        plan = checked_plan(study.config)
        return {
            stage: recipe(plan, stage, "01")
            for stage in ("masks", "preprocess", "decode", "readout")
        }

    before = recipes()
    edit_table(study.events(), lambda events: events.assign(onset=events.onset + 1))
    os.utime(study.events(), (0, 0))
    assert {stage for stage, own in recipes().items() if own != before[stage]} == {
        "decode",
        "readout",
    }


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
