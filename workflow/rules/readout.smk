rule readout:
    """Lock the evidence to events and sort it by role, by both methods."""
    input:
        rules.decode.output,
        STORE.volumes,
        STORE.regressors,
    output:
        [EACH.probabilities(roi, name) for roi in SETTINGS.rois for name in SETTINGS.readouts],
        [EACH.table(name) for name in ("timecourses", "roles", "events")],
        receipt=receipt("readout", "{subject}"),
    resources:
        **needs("readout"),
    params:
        made_from("readout"),
    shell:
        "{JOB} {rule} {wildcards.subject:q} {threads}"
