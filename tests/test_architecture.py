import re
import subprocess
import sys

from neuroreuse.pipeline import code
from neuroreuse.resources import PACKAGE

KNOW_THE_STUDY = ("gem", "pipeline", "cli.py", "__init__.py")


def test_the_engine_knows_nothing_of_gems():
    engine = [
        path
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] not in KNOW_THE_STUDY
    ]
    assert len(engine) > 30
    assert [
        path.name for path in engine if re.search(r"neuroreuse\.(gem|pipeline)", path.read_text())
    ] == []


def test_the_heavy_jobs_import_no_slow_library():
    jobs = "; ".join(
        f"import neuroreuse.pipeline.jobs.{job}"
        for job in ("masks", "preprocess", "decode", "readout")
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{jobs}; import sys; print(*sys.modules)"], text=True
    )
    assert not {"sklearn", "nilearn", "statsmodels", "scipy.stats", "jax"} & set(loaded.split())


def test_editing_the_solver_changes_the_version_of_decoding_and_not_of_preprocessing(monkeypatch):
    before = {stage: code.stage_version(stage) for stage in ("preprocess", "decode")}
    monkeypatch.setattr(
        code, "_source", lambda path: path.read_bytes() + b"#" * (path.name == "solver.py")
    )
    after = {stage: code.stage_version.__wrapped__(stage) for stage in before}
    assert [stage for stage in before if before[stage] != after[stage]] == ["decode"]
