"""The geometry of surface data: vertices on two meshes and, in CIFTI, voxels beneath them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine
from scipy import sparse

from neuroreuse.data.images import reading
from neuroreuse.errors import InputError

STRUCTURES = ("CIFTI_STRUCTURE_CORTEX_LEFT", "CIFTI_STRUCTURE_CORTEX_RIGHT")
APART = 1e4  # mm that are put between structures, so that nothing reaches from one to another


@dataclass(frozen=True, eq=False)
class Cortex:
    """It stands where a ``Grid`` would, with every feature along the first axis."""

    models: Any  # nibabel's BrainModelAxis
    meshes: Sequence[Sequence[Path]]  # for each hemisphere, the surfaces whose mean is its mesh
    is_cifti: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.models), 1, 1

    @property
    def voxel_size(self) -> np.ndarray:
        return np.full(3, 2.0)

    def matches(self, other: object) -> bool:
        return isinstance(other, Cortex) and self.models == other.models

    def positions(self, features: np.ndarray) -> np.ndarray:
        """In mm, with each structure far from the others."""
        structure = np.unique(self.models.name, return_inverse=True)[1]
        return self.geometry[0][features] + APART * structure[features, None] * [1, 0, 0]

    def places(self, features: np.ndarray) -> dict[str, Any]:
        """Columns that say where features are."""
        names = [
            name.removeprefix("CIFTI_STRUCTURE_").lower() for name in self.models.name[features]
        ]
        vertices = np.where(self._on_mesh, self.models.vertex, np.nan)[features]
        return {"structure": names, "vertex": vertices} | dict(
            zip("xyz", self.geometry[0][features].T, strict=True)
        )

    def near(self, features: np.ndarray, radius: float) -> tuple[np.ndarray, ...]:
        """As ``Grid.near``, with distances along the mesh."""
        from scipy.sparse.csgraph import dijkstra
        from scipy.spatial.distance import cdist

        points = self._tree.data[features]
        around = np.unique(np.concatenate(self._tree.query_ball_point(points, radius + 1e-6)))
        distances = cdist(points, self._tree.data[around])
        if (on_mesh := self._on_mesh[features]).any():
            starts = np.searchsorted(around, features[on_mesh])
            distances[on_mesh] = dijkstra(
                self.geometry[1][around][:, around], indices=starts, limit=radius + 1e-6
            )
        own, other = np.nonzero(distances <= radius + 1e-6)
        return own, around[other], distances[own, other]

    @cached_property
    def geometry(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Each feature's coordinates, and the lengths of the steps between vertices.

        A step may also cross two triangles. Along edges alone, paths would zigzag and seem longer.
        """
        models, edges = self.models, [np.empty((0, 2), int)]
        if not self.meshes:
            raise InputError(
                "Smoothing and searchlights follow the mesh, and none was found for this `space`."
                " Set `mesh` to its midthickness surfaces, or use `fwhm: 0`."
            )
        points = np.zeros((len(models), 3))
        if (beneath := ~self._on_mesh).any():
            points[beneath] = apply_affine(models.affine, models.voxel[beneath])
        for name, paths in zip(STRUCTURES, self.meshes, strict=True):
            if len(own := np.flatnonzero(models.name == name)):
                coordinates, faces = zip(
                    *(_read_mesh(p, models.nvertices[name]) for p in paths), strict=True
                )
                points[own] = np.mean(coordinates, axis=0)[models.vertex[own]]
                feature = np.full(models.nvertices[name], -1)
                feature[models.vertex[own]] = own
                edges.append(feature[faces[0][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)])
        pairs = (pairs := np.vstack(edges))[(pairs >= 0).all(axis=1)]
        touching = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (len(points),) * 2)
        touching = (touching + touching.T).sign()
        a, b = (touching + (touching @ touching > 1)).nonzero()
        lengths = np.linalg.norm(points[a] - points[b], axis=1) + 1e-9
        return points, sparse.csr_array((lengths, (a, b)), touching.shape)

    @cached_property
    def _on_mesh(self) -> np.ndarray:
        """nibabel works this out anew at each use, feature by feature."""
        return self.models.surface_mask

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.positions(np.arange(len(self.models))))


def _read_mesh(path: Path, vertices: int) -> tuple[np.ndarray, np.ndarray]:
    with reading(path):
        if ".gii" in path.suffixes:
            mesh = nib.GiftiImage.from_filename(path).agg_data(("pointset", "triangle"))
        else:
            mesh = nib.freesurfer.read_geometry(path)
    if len(mesh[0]) != vertices:
        raise InputError(
            f"{path}: this mesh has {len(mesh[0]):,} vertices, and the BOLD data {vertices:,}. Set"
            " `mesh` to the surfaces of their space."
        )
    return mesh[0], mesh[1].astype(int)
