# Only agents' games can have other numbers of blocks.
POWER_JOBS = {
    f"{blocks or 'own'}-{item}": (blocks, slots)
    for blocks in ([None] if PLAN.has_events else CONFIG.power.blocks)
    for item, slots in in_fives(max(CONFIG.power.participants)).items()
}
POWER = simulating(CONFIG.power) | {
    "blocks": {item: blocks for item, (blocks, _) in POWER_JOBS.items()},
    "slots": {item: slots for item, (_, slots) in POWER_JOBS.items()},
    "studies": CONFIG.power.studies,
    "effects": CONFIG.power.effects,
}


rule power_noise:
    """Set the noise so that the decoders are as accurate as wanted."""
    input:
        settings=settings("analyses.power.jobs:power_noise", version=1, **simulating(CONFIG.power)),
        events=found(PLAN.designs),
        accuracy=tables("accuracy") if POWER["own_accuracy"] else [],
    output:
        RESULTS.part("power", "noise", "json"),
    log:
        RESULTS.log("power_noise", WHOLE),
    benchmark:
        RESULTS.benchmark("power_noise", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule simulate_power:
    """Simulate a few participants of every study, at each size of effect."""
    input:
        settings=settings(
            "analyses.power.jobs:simulate_power", version=3, items=list(POWER["slots"]), **POWER
        ),
        events=found(PLAN.designs),
        noise=rules.power_noise.output,
    output:
        RESULTS.part("power", "{item}", "npz"),
    log:
        RESULTS.log("simulate_power", "{item}"),
    benchmark:
        RESULTS.benchmark("simulate_power", "{item}")
    resources:
        **needs(time=CONFIG.power.studies / 20),
    shell:
        JOB


rule power:
    """The chance of each tick, and the sample that gives 80% power."""
    input:
        settings=settings(
            "analyses.power.jobs:power",
            version=3,
            samples=CONFIG.power.participants,
            n_rois=CONFIG.power.rois or len(CONFIG.rois) or 1,
            **POWER,
        ),
        noise=rules.power_noise.output,
        parts=expand(rules.simulate_power.output, item=list(POWER["slots"])),
    output:
        tables("power"),
        RESULTS.page("power"),
    log:
        RESULTS.log("power", WHOLE),
    benchmark:
        RESULTS.benchmark("power", WHOLE)
    resources:
        **needs(memory=1 + CONFIG.power.studies / 200),
    shell:
        JOB
