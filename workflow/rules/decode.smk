rule validate:
    """Score each candidate lag and smoothing on the decoder's own events."""
    input:
        rules.preprocess.output,
        EVENTS,
    output:
        EACH.table("validation"),
        receipt=receipt("validate", "{subject}"),
    threads: THREADS
    resources:
        **needs("validate"),
    params:
        made_from("validate"),
    shell:
        "{JOB} {rule} {wildcards.subject:q} {threads}"


rule choose:
    """Pick each participant's lag and smoothing from the others' scores."""
    input:
        everyones(rules.validate.output),
        rules.participants.output,
    output:
        RESULTS.group("settings"),
        RESULTS.group("validation"),
        receipt=receipt("choose"),
    resources:
        **needs("choose"),
    params:
        made_from("choose"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"


rule decode:
    """Train the decoders, and apply them to every held-out volume."""
    input:
        rules.preprocess.output,
        rules.choose.output if SETTINGS.tuned else [],
        EVENTS,
    output:
        [
            EACH.evidence(name, task)
            for name in SETTINGS.decoders
            for task in SETTINGS.applied_tasks(name)
        ],
        EACH.table("training"),
        EACH.table("confusion"),
        receipt=receipt("decode", "{subject}"),
    threads: THREADS
    resources:
        **needs("decode"),
    params:
        made_from("decode"),
    shell:
        "{JOB} {rule} {wildcards.subject:q} {threads}"
