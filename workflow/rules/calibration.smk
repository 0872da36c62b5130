CALIBRATION = simulating(CONFIG.calibration) | {
    "slots": in_fives(CONFIG.calibration.participants),
    "studies": CONFIG.calibration.studies,
    "effect": CONFIG.calibration.effect,
}


rule calibration_noise:
    """Set the noise so that the decoders are as accurate as wanted."""
    input:
        settings=settings(
            "analyses.calibration.jobs:calibration_noise",
            version=1,
            **simulating(CONFIG.calibration),
        ),
        events=found(PLAN.designs),
        accuracy=tables("accuracy") if CALIBRATION["own_accuracy"] else [],
    output:
        RESULTS.part("calibration", "noise", "json"),
    log:
        RESULTS.log("calibration_noise", WHOLE),
    benchmark:
        RESULTS.benchmark("calibration_noise", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule calibrate:
    """Simulate a few participants of every study, under each scenario."""
    input:
        settings=settings(
            "analyses.calibration.jobs:calibrate",
            version=3,
            items=list(CALIBRATION["slots"]),
            **CALIBRATION,
        ),
        events=found(PLAN.designs),
        noise=rules.calibration_noise.output,
    output:
        RESULTS.part("calibration", "{item}", "npz"),
    log:
        RESULTS.log("calibrate", "{item}"),
    benchmark:
        RESULTS.benchmark("calibrate", "{item}")
    resources:
        **needs(time=CONFIG.calibration.studies / 20),
    shell:
        JOB


rule calibration:
    """Count the ticks under each rival cause, and say what the design rules out."""
    input:
        settings=settings("analyses.calibration.jobs:calibration", version=3, **CALIBRATION),
        noise=rules.calibration_noise.output,
        parts=expand(rules.calibrate.output, item=list(CALIBRATION["slots"])),
    output:
        tables("calibration"),
        RESULTS.page("calibration"),
    log:
        RESULTS.log("calibration", WHOLE),
    benchmark:
        RESULTS.benchmark("calibration", WHOLE)
    resources:
        **needs(memory=1 + CONFIG.calibration.studies / 200),
    shell:
        JOB
