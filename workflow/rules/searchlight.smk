from neuroreuse.analyses.searchlight import keys_of, mask_of, watched

SEARCHLIGHT = keys_of(CONFIG) | {"searchlight": CONFIG.searchlight.model_dump(exclude={"mask"})}


rule map_spheres:
    """Decode in a sphere around each of a participant's voxels."""
    input:
        settings=settings(
            "analyses.searchlight.jobs:map_spheres",
            "start_time",
            version=2,
            check=WIRING.check_images,
            cleaning=CONFIG.cleaning,
            images=PLAN.images,
            mask=partial(mask_of, CONFIG.searchlight),
            beside=partial(watched, PLAN),
            **EVENTS,
            **SEARCHLIGHT,
        ),
        events=found(PLAN.events),
        images=found(PLAN.images),
        mask=found(partial(mask_of, CONFIG.searchlight)),
        choices=CHOICES,
        fmriprep=FMRIPREP,
    output:
        RESULTS.part("searchlight", "{subject}", "npz"),
    log:
        RESULTS.log("map_spheres", "{subject}"),
    benchmark:
        RESULTS.benchmark("map_spheres", "{subject}")
    threads: THREADS
    resources:
        **needs("searchlight", time=1 + 5 * (CONFIG.searchlight.classifier == "lda")),
    shell:
        JOB


rule sum_searchlight:
    """Unmix the spheres, write each participant's effects, and test the group's maps."""
    input:
        settings=settings(
            "analyses.searchlight.jobs:sum_searchlight",
            "space",
            "seed",
            version=2,
            images=lambda _: {subject: PLAN.anatomy(subject) for subject in SUBJECTS},
            **SEARCHLIGHT,
            **SAMPLE,
            **GROUPS,
        ),
        parts=everyones(rules.map_spheres.output),
        people=rules.participants.output.people,
    output:
        tables("searchlight", "searchlight_peaks"),
    log:
        RESULTS.log("sum_searchlight", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_searchlight", WHOLE)
    resources:
        **needs(time=5, memory=3),
    shell:
        JOB


rule searchlight:
    input:
        rules.sum_searchlight.output,
        FINISHED,
