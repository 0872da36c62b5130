"""python -m benchmarks [NAME ...]"""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.timing import HEADER

NAMES = (
    "decoding",
    "preprocessing",
    "participant",
    "planning",
    "scaling",
    "sizes",
    "features",
    "targets",
    "stages",
    "analyses",
    "models",
    "searchlight",
)

print(HEADER)
for name in sys.argv[1:] or NAMES:
    module = import_module(f"benchmarks.{name}")
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for row in module.rows(Path(folder)):
            print(row, flush=True)
