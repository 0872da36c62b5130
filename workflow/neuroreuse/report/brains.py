"""Small pictures of slices through a brain, with something painted on them."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from nibabel import orientations
from PIL import Image, ImageColor

from neuroreuse.report.style import Spec, layer, panel

N_SLICES = 5
SLICE_PIXELS = 110
# Paul Tol's muted scheme: colour-blind-safe, and apart from the colours of roles.
ROI_COLOURS = (
    "#CC6677",
    "#88CCEE",
    "#DDCC77",
    "#44AA99",
    "#AA4499",
    "#999933",
    "#332288",
    "#117733",
)


def roi_paint(masks: Sequence[np.ndarray]) -> np.ndarray:
    """An RGBA volume with each mask in its colour. Where they overlap, the later one shows."""
    paint = np.zeros((*masks[0].shape, 4), np.float32)
    for i, mask in enumerate(masks):
        paint[mask] = (*np.divide(ImageColor.getrgb(ROI_COLOURS[i % len(ROI_COLOURS)]), 255), 0.9)
    return paint


def signed_paint(values: np.ndarray) -> np.ndarray:
    """An RGBA volume that runs from blue at -1 through white to red at 1; clear where zero."""
    stops = np.array([(33, 102, 172), (247, 247, 247), (178, 24, 43)]) / 255
    return np.stack(
        [*(np.interp(values, (-1, 0, 1), channel) for channel in stops.T), values != 0], axis=-1
    )


def slices(background: np.ndarray, paint: np.ndarray, affine: np.ndarray) -> bytes:
    """A PNG of axial slices through the painted part, from the bottom up, with left on the left."""
    turn = orientations.io_orientation(affine)
    background = np.nan_to_num(orientations.apply_orientation(background, turn))
    paint = orientations.apply_orientation(paint, turn)
    grey = np.clip(0.55 * background / (np.percentile(background, 99.5) or 1), 0, 1)[..., None]
    coloured = grey * (1 - paint[..., 3:]) + paint[..., :3] * paint[..., 3:]

    painted = np.flatnonzero(paint[..., 3].any(axis=(0, 1)))
    levels = np.unique(
        np.quantile(
            painted if len(painted) else [0], np.linspace(0.12, 0.88, N_SLICES), method="nearest"
        )
    )
    strip = np.hstack([np.rot90(coloured[:, :, level]) for level in levels])
    width, depth = (
        np.linalg.norm(affine[:3, :3], axis=0)[np.argsort(turn[:, 0])][:2] * background.shape[:2]
    )
    size = (round(len(levels) * SLICE_PIXELS * width / depth), SLICE_PIXELS)
    picture = Image.fromarray((255 * strip).astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    picture.quantize(128).save(content := BytesIO(), "PNG")
    return content.getvalue()


def embedded(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()


def picture_panel(*legend_layers: Spec) -> Spec:
    """A panel that shows the ``image`` column."""
    width, height = 290, 72
    look = {"width": width, "height": height, "align": "left", "baseline": "top", "smooth": False}
    image = layer("image", "image", look, url={"field": "image"}, x={"value": 0}, y={"value": 0})
    return panel(image, *legend_layers, width=width, height=height)
