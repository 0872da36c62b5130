import nibabel as nib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nilearn.image import smooth_img
from nilearn.signal import create_cosine_drift

from neuroreuse.data import images
from neuroreuse.data.confounds import Confounds
from neuroreuse.data.images import Bold, Grid
from neuroreuse.data.space import Space
from neuroreuse.preprocess.cleaning import nuisance_basis
from neuroreuse.preprocess.extraction import Extractor
from neuroreuse.preprocess.smoothing import Smoother
from support.reference import cleaned
from support.running import analyse
from support.studies import MOTION, load_table

SHAPE, N = (9, 8, 7), 50
AFFINE = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.3, 0.1) @ np.diag([-2, 2.5, 3]))
RNG = np.random.default_rng(0)
MASK, CONFOUNDS = RNG.random(SHAPE) < 0.3, RNG.standard_normal((N, 3)).cumsum(axis=0)
DATA = 9000 + 40 * RNG.standard_normal((*SHAPE, N)) + 30 * CONFOUNDS[:, 0] + np.arange(N)


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(images, "CHUNK_VALUES", 1)


def extract(path, kept=None, high_pass=None, confounds=CONFOUNDS):
    kept = np.ones(N, bool) if kept is None else kept
    bold = Bold(path)
    basis = nuisance_basis(Confounds(confounds, kept, np.zeros(N)), 2.0, high_pass, path)
    return Extractor(Space.of_mask(MASK, bold.grid), [0, 3, 8])(bold, basis, kept)


def save(path, data=DATA, dtype="f4"):
    header = nib.Nifti1Header(endianness=">" if dtype.startswith(">") else "<")
    nib.Nifti1Image(data, AFFINE, header, dtype=dtype).to_filename(path)
    return path


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", ">i2"])
@pytest.mark.parametrize("name", ["bold.nii", "bold.nii.gz"])
def test_time_courses_match(tmp_path, name, dtype):
    path = save(tmp_path / name, dtype=dtype)
    for fwhm, signals in extract(path)[0].items():
        np.testing.assert_allclose(signals, cleaned(path, MASK, fwhm, CONFOUNDS), atol=2e-5)


def test_filter_scrubbing_and_confounds_are_one_projection(tmp_path):
    kept = ~np.isin(np.arange(N), [0, 1, 20, 21, 33])
    path = save(tmp_path / "bold.nii")
    cosines = create_cosine_drift(0.02, 2.0 * np.arange(N))[:, :-1]
    design = np.column_stack([np.arange(N), np.ones(N), cosines, CONFOUNDS])[kept]
    raw = (
        smooth_img(nib.Nifti1Image(nib.load(path).get_fdata(), AFFINE), 3).get_fdata()[MASK].T[kept]
    )
    residual = raw - design @ np.linalg.lstsq(design, raw)[0]
    signals = extract(path, kept, 0.02)[0][3]
    np.testing.assert_allclose(signals[kept], residual / residual.std(axis=0, ddof=1), atol=2e-5)
    assert not signals[~kept].any()


def test_high_pass_matches(tmp_path):
    path = save(tmp_path / "bold.nii")
    expected = cleaned(path, MASK, 3, CONFOUNDS, filter="cosine", high_pass=0.02, t_r=2.0)
    np.testing.assert_allclose(extract(path, high_pass=0.02)[0][3], expected, atol=2e-5)


def test_repeated_and_constant_confounds_change_nothing(tmp_path):
    path = save(tmp_path / "bold.nii")
    padded = np.column_stack([CONFOUNDS, 3 * CONFOUNDS[:, 0], np.zeros(N)])
    np.testing.assert_allclose(
        extract(path, confounds=padded)[0][3], extract(path)[0][3], atol=1e-5
    )


@pytest.mark.parametrize("volume", [0, 6, 40])
def test_a_voxel_that_is_once_nan_is_flagged_and_never_smoothed_into_others(tmp_path, volume):
    broken, constant = map(tuple, np.argwhere(MASK)[[5, 9]])
    data = DATA.copy()
    data[constant], data[(*broken, volume)] = 7, np.nan
    signals, usable = extract(save(tmp_path / "nan.nii.gz", data))
    assert list(np.flatnonzero(~usable)) == [5, 9]
    data[broken] = 0
    expected = cleaned(save(tmp_path / "zero.nii", data), MASK, 8, CONFOUNDS)
    np.testing.assert_allclose(signals[8], expected, atol=2e-5)


@given(st.tuples(*[st.integers(1, 7)] * 3), st.floats(0.5, 20), st.integers(0, 99))
def test_smoothing_matches_at_edges_and_in_thin_images(shape, fwhm, seed):
    volume = np.random.default_rng(seed).random(shape)
    mask = volume >= np.median(volume)
    smooth = Smoother(Space.of_mask(mask, Grid(shape, AFFINE)), fwhm)
    expected = smooth_img(nib.Nifti1Image(volume, AFFINE), fwhm).get_fdata()[mask]
    np.testing.assert_allclose(
        smooth(volume.ravel("F")[smooth.sources.voxels]), expected, atol=1e-6
    )


def test_the_stored_time_courses_are_as_documented(study):
    analyse(study.config)
    folder = study.out / "sub-01/timeseries/main"
    stored = np.load(folder / "sub-01_roi-box_fwhm-4_timeseries.npy")
    volumes, voxels = (
        load_table(folder / f"sub-01_{name}") for name in ("volumes.tsv", "voxels.tsv.gz")
    )
    mask = nib.load(study.root / "mask.nii.gz")
    expected = cleaned(study.bold(2), mask, 4, load_table(study.confounds(2))[MOTION].to_numpy())
    np.testing.assert_allclose(stored[volumes.run == 2], expected, atol=2e-5)
    np.testing.assert_array_equal(voxels[["i", "j", "k"]], np.argwhere(mask.get_fdata()))
