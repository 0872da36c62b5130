# manifest -> masks -> preprocess -> (validate) -> decode -> readout -> group -> report

from snakemake.utils import min_version

from neuroreuse.pipeline.launch import launch

min_version("9.27")

PLAN = launch(workflow)


workdir: PLAN.settings.output_dir


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/fmriprep.smk"
include: "workflow/rules/manifest.smk"
include: "workflow/rules/masks.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/readout.smk"
include: "workflow/rules/behaviour.smk"
include: "workflow/rules/group.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/calibration.smk"
include: "workflow/rules/extras.smk"
include: "workflow/rules/preplay.smk"


rule all:
    default_target: True
    input:
        receipts(*MAIN_STAGES),
