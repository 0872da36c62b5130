"""From YAML files to one set of settings."""

import re
from collections.abc import Hashable, Mapping
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import yaml

from neuroreuse.errors import InputError
from neuroreuse.files import read_text

FOLDERS = ("bids_dir", "derivatives_dir", "freesurfer_dir", "output_dir", "mesh")
SECTION_PATHS = {
    "fmriprep": ("license", "start_in", "work_dir"),
    "preplay": ("humans",),
    "searchlight": ("mask",),
}
# Merging these key by key would leave a selection or a region that nobody wrote.
REPLACED_WHOLE = ("events", "baseline", "showings", "rois", "roles", "classifier", "between")


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as typed, so that the labels 010, no and 1e3 survive. Pydantic converts."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        for i, (key, _) in enumerate(node.value):
            if key.value in keys[:i]:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is given twice", key.start_mark
                )
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(null|~|)$"), None)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), None)


@lru_cache(8)
def _parsed(text: str) -> Any:
    """A run reads its config several times, and one of hundreds of ROIs takes a second."""
    return yaml.load(text, _TextLoader)


def parse_yaml(text: str, source: object) -> Any:
    try:
        return deepcopy(_parsed(text))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{source}{line}: {error.problem}. Indent with spaces, and put quotes around "
            "text that holds any of { } [ ] : * # > !."
        ) from None
    except yaml.YAMLError as error:
        raise InputError(f"{source}: {error}. Save it as plain UTF-8 text.") from None


def read_settings(path: Path) -> dict[str, Any]:
    """A config file's keys, with its relative paths made absolute."""
    settings = parse_yaml(read_text(path), path)
    if not isinstance(settings, dict):
        raise InputError(f"{path}: a config is a list of `key: value` lines; see config/README.md.")
    return anchored(settings, path.absolute().parent)


def anchored(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The same settings, with relative paths taken from ``folder``."""

    def anchor(section: Any, keys: tuple[str, ...]) -> Any:
        if not isinstance(section, Mapping):
            return section
        return {
            key: _absolute(value, folder)
            if key in keys and isinstance(value, str | Path)
            else value
            for key, value in section.items()
        }

    result = anchor(settings, FOLDERS)
    if isinstance(own := result.get("fmriprep"), Mapping) and "command" in own:
        result["fmriprep"] = {"start_in": ".", **own}
    for section, keys in SECTION_PATHS.items():
        if section in result:
            result[section] = anchor(result[section], keys)
    if isinstance(rois := result.get("rois"), Mapping):
        result["rois"] = {name: anchor(roi, ("mask", "atlas")) for name, roi in rois.items()}
    return result


def _absolute(path: str | Path, folder: Path) -> str:
    full = folder / Path(path).expanduser()
    # The file itself may be a DataLad link, whose target's name says nothing.
    return str(full.resolve() if full.is_dir() else full.parent.resolve() / full.name)


def merged(
    base: Mapping[str, Any], overlay: Mapping[str, Any], keep_nulls: bool = False
) -> dict[str, Any]:
    """``overlay`` over ``base``, section by section.

    A null removes what ``base`` has, unless it is kept for a merge that is still to come.
    """
    result = dict(base)
    for key, value in overlay.items():
        below = result.get(key)
        if value is None and key in base and not keep_nulls:
            del result[key]
        elif (
            isinstance(value, Mapping) and isinstance(below, Mapping) and key not in REPLACED_WHOLE
        ):
            result[key] = merged(below, value, keep_nulls)
        else:
            result[key] = value
    return result
