import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # test processes already fill the cores

import pytest
from hypothesis import settings

from neuroreuse.results import Results
from support.running import snakemake
from support.studies import make_study

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow run go to one process."""
    for item in items:
        if {"demo", "haxby"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("demo"))


@pytest.fixture(scope="session")
def shared_data():
    if not os.environ.get("NEUROREUSE_TEST_DATA"):
        pytest.skip("NEUROREUSE_TEST_DATA does not name the folder of real test data")
    return Path(os.environ["NEUROREUSE_TEST_DATA"])


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "bids")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo, exactly as `make demo` runs it."""
    out = tmp_path_factory.mktemp("demo")
    snakemake(None, "--config", f"output_dir={out}")
    yield Results(out)
    for large in [*out.rglob("*_bold.nii.gz"), *out.rglob("*.npy")]:
        large.unlink()


@pytest.fixture(scope="session")
def haxby(shared_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("haxby")
    snakemake(shared_data / "haxby/config.yaml", "--config", f"output_dir={out}")
    return Results(out)
