import os
import signal
import subprocess
import time

import pytest

from neuroreuse import preplay
from neuroreuse.errors import InputError
from neuroreuse.resources import ROOT
from support.browser import offline_page, unfold
from support.running import WORKING, checked_plan, jobs_of, snakemake, snakemake_command
from support.studies import load_table

pytest.importorskip("craftax")

SMALL = """
output_dir: out
study: gem_collector
preplay:
  mazes: {methods: [usfa, bfs], names: [shortcut, start], seeds: 1, updates: 20}
  worlds: {methods: preplay, sizes: 2, unseen: 2, updates: 150, checkpoint_minutes: 0.001}
  humans: people.tsv
"""


def test_the_published_protocol_asks_for_gpus(tmp_path):
    done = snakemake(
        ROOT / "config/preplay.yaml", "preplay", "-n", "--config", f"output_dir={tmp_path}"
    )
    assert jobs_of(done)["world_trials"] == done.text.count("gpu=1") == 3 * 5 * 7 + 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"length": 21}, "multiple of interval"), ({"buffer": 9}, "at least lanes")],
)
def test_sequences_that_do_not_fit_are_refused(study, keys, message):
    with pytest.raises(InputError, match=message):
        checked_plan(study.config, preplay={"mazes": keys})


def test_only_learners_need_jax(study, monkeypatch):
    monkeypatch.setattr(preplay, "find_spec", lambda name: None)
    planners = {"mazes": {"methods": "bfs"}, "worlds": {"methods": []}}
    preplay.check(checked_plan(study.config, preplay=planners).config)
    with pytest.raises(InputError, match=r"uv pip install '\.\[preplay\]'"):
        preplay.check(checked_plan(study.config).config)


@pytest.mark.slow
def test_a_small_run_of_the_target_gives_the_same_numbers_after_a_kill(tmp_path):
    (config := tmp_path / "config.yaml").write_text(SMALL)
    (tmp_path / "people.tsv").write_text(
        "subject\tmaze\tphase\tsuccess\tpath\n1\tm\ttrain\t1\t0:0 0:1\n1\tm\ttest\t1\t0:0 0:1 0:2\n"
    )
    snakemake(config, "preplay", cores=1)
    subjects, worlds = (
        load_table(tmp_path / f"out/preplay/{n}.tsv") for n in ("subjects", "worlds")
    )
    planner = subjects.query("method == 'bfs' and maze == 'shortcut'").iloc[0]
    assert list(planner[["success", "reuse"]]) == [1, 0]
    assert subjects.query("data == 'human'").reuse.tolist() == [1]
    assert dict(zip(worlds.method, worlds.steps, strict=True)) == {"preplay": 9600, "random": 0}
    with offline_page(tmp_path / "out/preplay/report.html") as page:
        assert page.inner_text(".section p").endswith("usfa (0% in training), 100% for bfs.")
        unfold(page)
        assert page.locator("figure svg").count() == 5  # routes, two scatters, starts, Craftax

    (tmp_path / "out/preplay/parts/worlds-preplay-1-2.tsv.gz").unlink()
    checkpoint = tmp_path / "out/code/stages/world_trials/preplay-1-2.checkpoint"
    command = snakemake_command(config, "preplay")
    with subprocess.Popen(command, cwd=WORKING.name, start_new_session=True) as run:
        while run.poll() is None and not checkpoint.exists():
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert "Resumed from update" in snakemake(config, "preplay").text
    assert load_table(tmp_path / "out/preplay/worlds.tsv").equals(worlds)
    assert not checkpoint.exists()
