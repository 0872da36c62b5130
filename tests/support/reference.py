"""The independent answers: scikit-learn and nilearn, used plainly and in double precision."""

import warnings

import nibabel as nib
import numpy as np
from nilearn.masking import apply_mask
from nilearn.signal import clean
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier


def converged(X, y, C=1.0):
    model = LogisticRegression(C=C, solver="newton-cg", tol=1e-12, max_iter=2000)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its line search complains at machine precision
        return OneVsRestClassifier(model).fit(np.asarray(X, float), y)


def cleaned(bold, mask, fwhm, confounds, **options):
    image = nib.load(bold)
    image = nib.Nifti1Image(image.get_fdata(), image.affine)
    mask = (
        nib.Nifti1Image(mask.astype("u1"), image.affine) if isinstance(mask, np.ndarray) else mask
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        signals = apply_mask(image, mask, dtype="f8", smoothing_fwhm=fwhm or None)
        return clean(
            signals, detrend=True, standardize="zscore_sample", confounds=confounds, **options
        )
