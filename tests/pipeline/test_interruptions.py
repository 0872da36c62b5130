import os
import signal
import subprocess
import time

import numpy as np
import pytest

from support.running import results_of, snakemake, snakemake_command
from support.studies import make_study

pytestmark = pytest.mark.xdist_group("interruptions")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("study") / "bids", subjects=["01", "02"])
    study.set(decoders__seen__lag=[4, 6], decoders__seen__validation={"window": [4, 8]})
    snakemake(study.config)
    return study.config, results_of(study.out)


def test_a_run_killed_at_20_random_moments_resumes_to_the_same_results(undisturbed, tmp_path):
    config, expected = undisturbed
    command = snakemake_command(config, "--config", f"output_dir={tmp_path}")
    rng, kills = np.random.default_rng(0), 0
    while kills < 20:
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            any("Building DAG" in line for line in process.stdout)
            time.sleep(rng.uniform(0, 1.8))
            if finished := process.poll() is not None:
                assert process.returncode == 0
            else:
                os.killpg(process.pid, signal.SIGKILL)
                kills += 1
        assert results_of(tmp_path).items() <= expected.items()
        if finished:
            (tmp_path / "code/jobs/masks/01.json").unlink()  # so that there is more to interrupt
    snakemake(config, "--config", f"output_dir={tmp_path}")
    assert results_of(tmp_path) == expected
    assert not list(tmp_path.rglob(".draft-*"))


def test_a_run_out_of_disk_resumes_to_the_same_results(undisturbed, tmp_path):
    config, expected = undisturbed
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=300k", "tmpfs", tmp_path], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted here")
    try:
        for size in ("600k", "20m"):
            assert snakemake(config, "--config", f"output_dir={tmp_path}", check=False).returncode
            assert results_of(tmp_path).items() <= expected.items()
            subprocess.run(["mount", "-o", f"remount,size={size}", tmp_path], check=True)
        snakemake(config, "--config", f"output_dir={tmp_path}")
        assert results_of(tmp_path) == expected
    finally:
        subprocess.run(["umount", tmp_path], check=True)


def test_a_second_run_is_refused_and_an_edit_during_a_run_is_not_half_applied(
    undisturbed, tmp_path
):
    config, expected = undisturbed
    copy = config.with_name("edited.yaml")
    copy.write_text(config.read_text())
    arguments = ("--config", f"output_dir={tmp_path}")
    with subprocess.Popen(
        snakemake_command(copy, *arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as first:
        any("Building DAG" in line for line in first.stdout)
        copy.write_text(config.read_text() + "seed: 7\n")
        assert "another run is writing here" in snakemake(copy, *arguments, check=False).text
        first.communicate()
    assert results_of(tmp_path) == expected
