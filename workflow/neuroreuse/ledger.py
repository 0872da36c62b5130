"""Which files neuroreuse wrote. No other file is ever changed or removed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from neuroreuse.errors import InputError
from neuroreuse.files import replacing
from neuroreuse.layout import Layout

HASHED_BYTES = 2**20  # a larger file is known by its size


class Ledger:
    """One job's files. A file is entered before it takes its name, so a kill loses no entry."""

    def __init__(self, layout: Layout, stage: str, item: str) -> None:
        self._root, self._settings = layout.root, layout.settings(stage, item)
        self.path = self._settings.with_suffix(".written")
        self._marks: dict[Path, set[str]] = {}
        for line in self.path.read_text().splitlines() if self.path.exists() else []:
            with suppress(ValueError):  # a full disk can cut a line short
                name, mark = json.loads(line)
                self._marks.setdefault(self._root / name, set()).add(mark)

    @property
    def files(self) -> list[Path]:
        return list(self._marks)

    def enter(self, draft: Path, path: Path) -> None:
        """Note that ``draft`` is about to become ``path``."""
        self._marks.setdefault(path, set()).add(mark := _mark(draft))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(self._line(path, mark))

    def write(self, path: Path, text: str) -> None:
        """Write a small file, unless it says this already."""
        if not path.exists() or path.read_bytes() != text.encode():
            with replacing(path) as draft:
                draft.write_bytes(text.encode())
                self.enter(draft, path)

    def require_ours(self, paths: Iterable[Path], others: Iterable[Ledger] = ()) -> None:
        """Refuse to go on if writing these paths would destroy a file that no ledger has."""
        taken = [p for p in paths if (p.exists() or p.is_symlink()) and not self._wrote(p)]
        for other in others if taken else ():
            taken = [path for path in taken if not other._wrote(path)]
        if taken:
            raise InputError("\n".join(map(self._refusal, taken)))

    def remove_files(self) -> None:
        """Remove those that are still as they were written."""
        for path in filter(self._wrote, self._marks):
            path.unlink()
        self._marks = {}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("")

    def remove(self, paths: Iterable[Path]) -> None:
        """Remove some of the files, which the job is then complete without."""
        for path in filter(self._wrote, paths):
            path.unlink()
            del self._marks[path]
        lines = (self._line(path, mark) for path, own in self._marks.items() for mark in own)
        (draft := self.path.with_suffix(".draft")).write_text("".join(lines))
        draft.replace(self.path)

    def discard(self) -> None:
        """Remove the files, and the settings that they were made from."""
        self._settings.unlink(missing_ok=True)
        self.remove_files()

    def _line(self, path: Path, mark: str) -> str:
        return json.dumps([str(path.relative_to(self._root)), mark]) + "\n"

    def _wrote(self, path: Path) -> bool:
        return path in self._marks and path.is_file() and _mark(path) in self._marks[path]

    def _refusal(self, path: Path) -> str:
        whose = "has been edited since" if path in self._marks else "is not one that"
        return (
            f"{path}: this file {whose} neuroreuse wrote{' it' * (path in self._marks)}, and a"
            " result needs its name. Move it away, or choose another `output_dir`."
        )


def ledgers(layout: Layout, stage: str) -> dict[str, Ledger]:
    """A stage's ledgers, by item."""
    paths = (layout.stages / stage).glob("*.written")
    return {path.stem: Ledger(layout, stage, path.stem) for path in paths}


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]


def _mark(path: Path) -> str:
    size = path.stat().st_size
    return digest(path) if size <= HASHED_BYTES else f"{size} bytes"
