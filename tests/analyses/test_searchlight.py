import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nilearn.decoding import SearchLight
from nilearn.mass_univariate import permuted_ols
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.naive_bayes import GaussianNB

import neuroreuse as nr
from neuroreuse.analyses.searchlight import Settings
from neuroreuse.analyses.searchlight.inference import corrected
from neuroreuse.analyses.searchlight.mapping import effects, map_subject
from neuroreuse.analyses.searchlight.spheres import Spheres
from neuroreuse.data.hrf import responses
from neuroreuse.data.images import Grid
from neuroreuse.data.space import Space
from neuroreuse.decoding.weights import Linear
from neuroreuse.library.decoding import DECODER, READOUT, reading, subject_of
from neuroreuse.simulate.designs import read_design
from neuroreuse.simulate.scenarios import SIMILAR, calibration_scenarios
from neuroreuse.simulate.studies import Participant
from neuroreuse.stats.group import Group
from neuroreuse.stats.measured import measure
from support.designs import make_design
from support.running import analyse, checked_plan
from support.studies import AFFINE, SHAPE, edit_image, load_table, make_study

EVERYONE = [np.ones(20, bool)]
SEQUENCE = {"order": "route", "step": 0.5, "window": (0, 16), "contrasts": "order"}


class PooledNB(ClassifierMixin, BaseEstimator):
    """scikit-learn's naive Bayes, with one variance for all classes."""

    def fit(self, X, y):
        self.fitted_ = GaussianNB(var_smoothing=0).fit(X, y)
        self.fitted_.var_[:], self.classes_ = self.fitted_.var_.mean(axis=0), self.fitted_.classes_
        return self

    def predict(self, X):
        return self.fitted_.predict(X)


@pytest.mark.parametrize(
    ("classifier", "peer"),
    [("diagonal", PooledNB()), ("lda", LinearDiscriminantAnalysis("lsqr", shrinkage=0.5))],
)
def test_accuracy_is_nilearns_on_haxby_and_at_the_masks_edge(shared_data, classifier, peer):
    root = shared_data / "haxby"
    events = [load_table(path) for path in sorted(root.glob("sub-1/func/*events.tsv"))]
    mask = nib.load(root / "masks/sub-1_slice.nii.gz")
    runs = nr.Runs(
        sorted(root.glob("derivatives/*/sub-1/func/*bold.nii.gz")), events, 2.5, mask=mask
    )
    ours = nr.searchlight(runs, "trial_type", 10, radius=8, classifier=classifier)["accuracy"]

    table = pd.concat(own.assign(run=i) for i, own in enumerate(events))
    patterns = runs.signals[121 * table.run + np.rint((table.onset + 10) / 2.5).astype(int)]
    inside = runs.space[runs.usable].image(np.ones(runs.usable.sum(), "u1"))
    centres = inside * (np.arange(inside.size).reshape(inside.shape) % 17 == 0)
    masks = (nib.Nifti1Image(own.astype("u1"), mask.affine) for own in (inside, centres))
    theirs = SearchLight(
        *masks, radius=8, estimator=peer, cv=LeaveOneGroupOut(), scoring="accuracy"
    )
    image = nib.Nifti1Image(runs.space.image(patterns.T), mask.affine)
    theirs.fit(image, table.trial_type.to_numpy(), groups=table.run.to_numpy())
    np.testing.assert_allclose(
        ours.get_fdata()[centres > 0], theirs.scores_[centres > 0], atol=1e-6
    )
    assert ours.get_fdata().max() > 0.3


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(
    "entry",
    [
        {"contrasts": "lure"},
        {"slope": "rt"},
        {"slope": "rt", "covariates": ["onset"], "by": "half", "levels": ["0", "1"]},
        SEQUENCE,
        SEQUENCE | {"slope": "rt"},
    ],
    ids=str,
)
def test_a_sphere_is_read_out_and_unmixed_as_an_roi_is(elsewhere, entry):
    """With a radius that holds every voxel, each sphere is the whole mask."""
    rng = np.random.default_rng(0)
    patterns, mask = rng.standard_normal((4, 27)), nib.Nifti1Image(np.ones((3, 3, 3)), AFFINE)

    def scanned():
        tables, images = [], []
        for _ in range(3):
            onsets, cued = rng.uniform(4, 8, 32).cumsum(), np.arange(32) % 2 == 1
            first, lure = np.repeat(rng.permutation(16) % 4, 2), rng.integers(4, size=32)
            first[cued] = rng.integers(4, size=16)
            tables.append(
                pd.DataFrame(
                    {
                        "onset": onsets,
                        "cued": cued,
                        "first": first,
                        "lure": lure,
                        "rt": rng.random(32),
                        "half": np.arange(32) // 2 % 2,
                        "route": ["|".join(rng.permutation(list("0123"))[:3]) for _ in onsets],
                    }
                )
            )
            data = responses(2.0 * np.arange(110), onsets, 0 * onsets) @ patterns[
                first
            ] + rng.normal(size=(110, 27))
            images.append(nib.Nifti1Image(data.T.reshape(3, 3, 3, -1), AFFINE))
        return nr.Runs(images, tables, 2, mask=mask)

    runs = scanned()
    subject, _ = subject_of(
        runs, "first", 5, scanned() if elsewhere else None, {"events": {"cued": "False"}}
    )
    roles = {"roles": ["first", "lure"], "window": (0, 10), "average": (4, 6)}
    keys = {"events": {"cued": "True"}} | ({} if "order" in entry else roles)
    subject = reading(subject, keys | {"contrasts": "first"} | entry, tested=True)
    mapped = map_subject(subject, Spheres(runs.space, Settings(radius=20)))[1]
    (found,) = effects({"": mapped}, {"": np.arange(27)}, subject.config, [""])

    (fit,) = subject.fits(DECODER)
    X, y = fit.samples.patterns(subject.signals(fit)), fit.samples.labels
    peers = (PooledNB().fit(X[fold.trials], y[fold.trials]).fitted_ for fold in fit.samples.folds)
    evidence = subject.evidence(fit, [Linear(own.theta_ / own.var_) for own in peers])
    group = Group({"": subject.read_out(READOUT, {"": evidence})}, [""], subject.config.readouts)
    expected = list(measure(group, subject.config.tests.families))[1].effects.item()
    np.testing.assert_allclose(found.values, expected, rtol=1e-3)


def test_the_correction_is_permuted_olss():
    values = np.random.default_rng(0).standard_normal((20, 300)) + np.linspace(0, 1.2, 300)
    t, p = corrected(values, EVERYONE, 5000, np.random.default_rng(0))
    theirs = permuted_ols(
        np.ones((20, 1)),
        values,
        n_perm=2000,
        two_sided_test=False,
        random_state=0,
        model_intercept=False,
    )
    np.testing.assert_allclose(t, theirs["t"][0], rtol=1e-6)
    np.testing.assert_allclose(p, 10 ** -theirs["logp_max_t"][0], atol=0.035)


@pytest.mark.parametrize("sides", [EVERYONE, [np.arange(20) < 7, np.arange(20) >= 7]])
def test_null_maps_have_a_significant_voxel_one_time_in_twenty(sides):
    rng = np.random.default_rng(1)
    maps = (len(sides) - 1 + rng.standard_normal((20, 200)).cumsum(axis=1) for _ in range(400))
    assert np.mean(
        [corrected(own, sides, 200, rng)[1].min() <= 0.05 for own in maps]
    ) == pytest.approx(0.05, abs=0.025)


@pytest.mark.slow
def test_whole_null_studies_have_a_significant_sphere_one_time_in_twenty(tmp_path):
    """The target comes back, and its lookalike, which is tested, does not."""
    plan = checked_plan(make_design(tmp_path, "lookalikes", subjects=10))
    config, subjects = plan.findings["01"].subject.config, plan.subjects
    people = {s: Participant(read_design(config, s, plan.designs()[s]), 125, {}) for s in subjects}
    (scenario,) = (
        own
        for own in calibration_scenarios(config, 0)
        if own.name == SIMILAR and "cued.competitor" in own.predictions
    )
    planted = {s: [own.brain.plant(scenario)] for s, own in people.items()}
    spheres = Spheres(Space(Grid((5, 5, 5), AFFINE), np.arange(125)), Settings(radius=4.5))
    rows, found = dict.fromkeys(subjects, np.arange(125)), []
    for study in range(200):
        for s, own in people.items():
            own.scan(planted[s], {"seen": 5}, s, study)
        mapped = {s: map_subject(own.subject, spheres)[1] for s, own in people.items()}
        each = effects(mapped, rows, config, subjects)
        rng = np.random.default_rng(study)
        found.append(
            {e.contrast.name: corrected(e.values, e.sides, 512, rng)[1].min() < 0.05 for e in each}
        )
    rates = pd.DataFrame(found).mean()
    assert rates.competitor < 0.08
    assert rates.target > 0.9


@pytest.mark.slow
def test_a_planted_blob_is_found_where_it_was_planted(tmp_path):
    subjects = [f"{i:02}" for i in range(1, 11)]
    study, rng = make_study(tmp_path / "bids", subjects, size=20), np.random.default_rng(0)
    blob = np.zeros(SHAPE, bool)
    blob[:2, :3, :2] = True
    for subject in subjects:
        for run in (1, 2, 3):
            bold, sidecar = study.bold(run, subject), study.sidecar(run, subject)
            edit_image(
                bold, lambda own: np.where(blob[..., None], 3 * own, rng.normal(500, 30, own.shape))
            )
            for path in (bold, sidecar):
                path.rename(str(path).replace("T1w", "MNI152NLin6Asym"))
    study.set(space="MNI152NLin6Asym", decoders__seen__fwhm=0, searchlight={"radius": 4.5})
    results = analyse(study.config, "searchlight")

    name = "readout-shown_contrast-trial_type_desc-{}_statmap.nii.gz"
    t, logp = (
        nib.load(study.out / "group/searchlight" / name.format(own)).get_fdata()
        for own in ("t", "logp")
    )
    reach = np.zeros(SHAPE, bool)
    reach[:3, :4, :3] = True
    assert (logp[blob] > 1.3).mean() > 0.7
    assert (logp[~reach] < 1.3).all()
    own = np.array(
        [
            nib.load(study.out / f"sub-{s}/searchlight/sub-{s}_{name.format('effect')}").get_fdata()
            for s in subjects
        ]
    )
    np.testing.assert_allclose(
        t, own.mean(axis=0) / own.std(axis=0, ddof=1) * np.sqrt(10), rtol=1e-3, atol=1e-3
    )
    accuracy = nib.load(
        study.out / "sub-01/searchlight/sub-01_decoder-seen_desc-accuracy_statmap.nii.gz"
    ).get_fdata()
    assert accuracy[blob].mean() > 0.45 > accuracy[~reach].mean()
    peak = results["searchlight_peaks"].iloc[0]
    assert (peak.verdict, reach[int(peak.x / 3), int(peak.y / 3), int(peak.z / 3)]) == (
        "supported",
        True,
    )
    assert "after correction over the whole map" in results.layout.report.read_text()
    assert not list(study.out.rglob("*.scratch"))


@pytest.mark.slow
def test_native_maps_are_warped_where_there_is_a_transform(tmp_path):
    import SimpleITK as sitk

    study = make_study(tmp_path / "bids", ("01", "02"))
    assert "from-T1w_to-MNI" in analyse(study.config, "sum_searchlight")["searchlight"].note.item()
    assert len(list(study.out.glob("sub-*/searchlight/*effect*"))) == 2
    for subject in ("01", "02"):
        (anat := study.bold(1, subject).parents[1] / "anat").mkdir()
        shift = sitk.CompositeTransform([sitk.AffineTransform(np.eye(3).ravel(), (0, 0, -30))])
        sitk.WriteTransform(
            shift, anat / f"sub-{subject}_from-T1w_to-MNI152NLin6Asym_mode-image_xfm.h5"
        )
    assert analyse(study.config, "sum_searchlight")["searchlight"].space.item() == "MNI152NLin6Asym"
    image = nib.load(next(study.out.glob("group/searchlight/*desc-t_*")))
    middle = nib.affines.apply_affine(image.affine, np.argwhere(image.get_fdata()).mean(axis=0))
    np.testing.assert_allclose(middle, [7.5, 9, 36], atol=1.1)
