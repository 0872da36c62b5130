"""The output folder as a whole: whether it may be used, and what makes it a BIDS derivative."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

import yaml

from neuroreuse.config.schema import UNSET, Config
from neuroreuse.data.manifest import derivatives_root
from neuroreuse.errors import InputError
from neuroreuse.layout import FORMAT_VERSION, Layout
from neuroreuse.pipeline.plan import Plan, makers

PACKAGES = "neuroreuse snakemake numpy scipy pandas nibabel nilearn scikit-learn"


def require_own_folder(config: Config) -> None:
    output, derived = config.output_dir, config.derivatives_dir
    if {"{", "}"} & set(str(output)):
        raise InputError(
            f"{output}: Snakemake cannot work in a path with braces. Choose another `output_dir`."
        )
    in_inputs = any(
        output == folder
        or any(p.parent == folder and p.name.startswith("sub-") for p in (output, *output.parents))
        for folder in (config.bids_dir, derived, derivatives_root(derived))
    )
    anothers = Layout(output).description.exists() and "neuroreuse" not in makers(output)
    if in_inputs or anothers or output.is_file():
        raise InputError(
            f"{output}: this holds other data, which are never written to. Choose a new"
            " `output_dir`."
        )


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: version(name) for name in PACKAGES.split()
    }


def provenance(plan: Plan, analyses: list[str]) -> dict[Path, str]:
    """The text of the folder's description, its config and its software versions."""
    config, layout = plan.config, plan.layout
    folders = {key: getattr(config, key) for key in ("bids_dir", "derivatives_dir")}
    # The saved config runs as it stands, also after the study is moved. So it leaves out the
    # folders that the workflow names, and its paths start at itself.
    made = {
        k for k, path in folders.items() if plan.is_made(path) or path in (UNSET, layout.fmriprep)
    }
    resolved = json.dumps(
        config.model_dump(exclude=made), default=lambda p: os.path.relpath(p, layout.config.parent)
    )
    description = {
        "Name": "neuroreuse results" + (" from SIMULATED data" if plan.simulated else ""),
        "BIDSVersion": "1.10.0",
        "DatasetType": "derivative",
        "GeneratedBy": [{"Name": "neuroreuse", "Version": version("neuroreuse")}],
        "SourceDatasets": [{"URL": path.as_uri()} for path in folders.values() if path != UNSET],
        "FormatVersion": FORMAT_VERSION,
        "Simulated": plan.simulated,
        "Analyses": analyses,
        "Seed": config.seed,
    }
    return {
        layout.config: yaml.dump(
            json.loads(resolved),
            Dumper=yaml.CSafeDumper,
            sort_keys=False,
            default_flow_style=None,
            allow_unicode=True,
        ),
        layout.versions: json.dumps(versions(), indent=2) + "\n",
        layout.description: json.dumps(description, indent=2) + "\n",
    }
