"""What makes the folder a BIDS derivative: its description, config and software versions."""

import platform
from importlib.metadata import version

import yaml

from neuroreuse.config.schema import UNSET
from neuroreuse.files import write_json, write_text
from neuroreuse.layout import FORMAT_VERSION
from neuroreuse.pipeline.jobs import Job

PACKAGES = (
    "neuroreuse",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "nibabel",
    "nilearn",
    "scikit-learn",
    "statsmodels",
)


def run(job: Job) -> None:
    plan, layout = job.plan, job.plan.layout
    folders = {key: getattr(plan.settings, key) for key in ("bids_dir", "derivatives_dir")}
    # The saved config must run as it stands, so it leaves out the folders that the workflow names.
    derived = {
        key for key, folder in folders.items() if folder == UNSET or plan.settings.simulation
    }
    derived |= {"derivatives_dir"} if plan.settings.fmriprep else set()
    resolved = plan.settings.model_dump(mode="json", exclude=derived)
    write_text(
        layout.config,
        yaml.safe_dump(resolved, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
    versions = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    write_json(layout.versions, versions | {"neuroreuse code": plan.code})
    description = {
        "Name": "neuroreuse results" + (" from SIMULATED data" if plan.simulated else ""),
        "BIDSVersion": "1.10.0",
        "DatasetType": "derivative",
        "GeneratedBy": [{"Name": "neuroreuse", "Version": versions["neuroreuse"]}],
        "SourceDatasets": [
            {"URL": folder.as_uri()} for folder in folders.values() if folder != UNSET
        ],
        "FormatVersion": FORMAT_VERSION,
        "Simulated": plan.simulated,
        "Analyses": plan.extras,
        "Seed": plan.settings.seed,
    }
    write_json(layout.description, description)
