"""A made-up aparc+aseg: a template's grey matter, shared out among the nearest parcel centres."""

import numpy as np
from nibabel.affines import apply_affine
from scipy.spatial import KDTree

from neuroreuse.config.freesurfer import label_numbers

# Rough MNI centres in the right hemisphere; long parcels have several.
CENTRES = {
    "bankssts": [(54, -42, 8)],
    "caudalanteriorcingulate": [(5, 20, 30)],
    "caudalmiddlefrontal": [(36, 12, 48)],
    "cuneus": [(7, -82, 22)],
    "entorhinal": [(24, -6, -33)],
    "fusiform": [(38, -40, -22), (34, -62, -14)],
    "inferiorparietal": [(44, -66, 30)],
    "inferiortemporal": [(52, -20, -30), (54, -50, -16)],
    "isthmuscingulate": [(7, -46, 20)],
    "lateraloccipital": [(30, -92, 0), (44, -78, -2)],
    "lateralorbitofrontal": [(26, 32, -17)],
    "lingual": [(14, -68, -5)],
    "medialorbitofrontal": [(6, 40, -17)],
    "middletemporal": [(58, -8, -20), (60, -42, -4)],
    "parahippocampal": [(24, -32, -18)],
    "paracentral": [(7, -28, 58)],
    "parsopercularis": [(50, 16, 14)],
    "parsorbitalis": [(45, 40, -13)],
    "parstriangularis": [(49, 31, 4)],
    "pericalcarine": [(12, -82, 6)],
    "postcentral": [(56, -14, 32), (34, -32, 60)],
    "posteriorcingulate": [(5, -18, 38)],
    "precentral": [(54, 2, 26), (32, -14, 62)],
    "precuneus": [(8, -58, 40)],
    "rostralanteriorcingulate": [(5, 38, 4)],
    "rostralmiddlefrontal": [(38, 36, 28), (30, 54, 8)],
    "superiorfrontal": [(10, 52, 28), (14, 28, 52), (12, 2, 62)],
    "superiorparietal": [(24, -62, 52)],
    "superiortemporal": [(52, 2, -10), (58, -24, 8)],
    "supramarginal": [(55, -36, 34)],
    "frontalpole": [(9, 66, -8)],
    "temporalpole": [(34, 14, -36)],
    "insula": [(38, 2, 0)],
    "hippocampus": [(27, -16, -18), (26, -32, -6)],
    "amygdala": [(22, -2, -18)],
    "thalamus": [(11, -18, 7)],
    "caudate": [(12, 12, 8)],
    "putamen": [(25, 4, 0)],
    "brain-stem": [(3, -28, -28)],
    "cerebellum-cortex": [(12, -56, -22), (36, -52, -36), (28, -76, -32), (20, -60, -50)],
}


def template_segmentation() -> tuple[np.ndarray, np.ndarray]:
    """Labels at 2 mm on nilearn's ICBM152 template, cropped to the brain, and their affine."""
    from nilearn import datasets

    grey, white = datasets.load_mni152_gm_template(), datasets.load_mni152_wm_template()
    grey_share, white_share = (image.get_fdata()[::2, ::2, ::2] for image in (grey, white))
    affine = grey.affine @ np.diag([2, 2, 2, 1])
    brain = np.argwhere(grey_share + white_share > 0.5)
    points = apply_affine(affine, brain)

    parcels = [name for name, centres in CENTRES.items() for _ in centres]
    mirrored = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    nearest = KDTree(np.vstack(list(CENTRES.values()))).query(mirrored)[1]
    nearest[(white_share > grey_share)[tuple(brain.T)]] = len(parcels)
    numbers = [label_numbers([name]) for name in (*parcels, "cerebral-white-matter")]
    left_and_right = np.array([(pair[0], pair[-1]) for pair in numbers])

    corner = brain.min(axis=0)
    labels = np.zeros(tuple(brain.max(axis=0) - corner + 1), np.int16)
    labels[tuple((brain - corner).T)] = left_and_right[nearest, (points[:, 0] > 0).astype(int)]
    affine[:3, 3] = apply_affine(affine, corner)
    return labels, affine
