"""Results of each format version, as its release wrote them for a small simulated study."""

import shutil
from pathlib import Path

import pytest

import neuroreuse as nr
from neuroreuse.errors import InputError
from neuroreuse.layout import FORMAT_VERSION
from support.studies import CLASSES, VOLUMES, load_table

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_results_open_whole(version):
    folder = STORED / f"format-{version}"
    results = nr.Results(folder)
    assert results.simulated
    assert results.config["decoders"]["seen"]["lag"] == [6]
    assert {name: results[name].shape for name in results.names} == {
        path.stem: load_table(path).shape for path in folder.glob("group/*.tsv")
    }
    assert set(results["participants"].subject) == {"01", "02", "03"}
    assert set(results.probabilities("01", "box", "shown")["class"]) == set(CLASSES)
    assert len(results.evidence("01", "seen", "see")) == 2 * VOLUMES
    assert len(nr.figures(results)["timecourses_shown_published"].data)


def test_results_of_a_later_format_are_refused(tmp_path):
    folder = shutil.copytree(STORED / "format-1", tmp_path / "later")
    description = folder / "dataset_description.json"
    description.write_text(
        description.read_text().replace('Version": 1', f'Version": {FORMAT_VERSION + 1}')
    )
    with pytest.raises(InputError, match="later release"):
        nr.Results(folder)
