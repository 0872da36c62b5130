"""Random streams that depend on what is computed, never on the order of jobs."""

from hashlib import sha256

import numpy as np


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """The stream for one purpose, such as a participant's fold."""
    digest = sha256("\0".join(map(str, (seed, *purpose))).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
