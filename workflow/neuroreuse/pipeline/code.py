"""Versions of the code, so that a change to it re-runs the stages that it can reach."""

import re
from functools import cache
from hashlib import sha256
from pathlib import Path

from neuroreuse.resources import FREESURFER_LABELS, PACKAGE

IMPORT = re.compile(r"^\s*from neuroreuse([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def stage_version(stage: str) -> str:
    """A hash of a job's module, all that it imports of the package, and their data files."""
    reached, waiting = set(), [PACKAGE / "pipeline" / "jobs" / f"{stage}.py"]
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += _imports(module)
    data = {path for folder in {module.parent for module in reached} for path in _data(folder)}
    return _hash({*reached, *data, FREESURFER_LABELS})


def package_version() -> str:
    return _hash(set(PACKAGE.rglob("*.py")))


@cache
def _imports(module: Path) -> list[Path]:
    found = []
    for package, names in IMPORT.findall(_source(module).decode()):
        base = PACKAGE.joinpath(*package.split("."))
        found += [
            base.with_suffix(".py"),
            *(base / f"{name}.py" for name in re.findall(r"\w+", names)),
        ]
    return [path for path in found if path.is_file()]


def _data(folder: Path) -> list[Path]:
    return [path for path in folder.glob("assets/*") if path.is_file()]


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


def _hash(paths: set[Path]) -> str:
    return sha256(b"\0".join(map(_source, sorted(paths)))).hexdigest()[:16]
