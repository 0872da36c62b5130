rule describe:
    """Record the resolved config, the seed and the software versions."""
    output:
        RESULTS.description,
        RESULTS.config,
        RESULTS.versions,
        receipt=receipt("describe"),
    localrule: True
    params:
        made_from("describe"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"


rule manifest:
    """List every run with the files that it is read from."""
    input:
        receipts("fmriprep"),
    output:
        RESULTS.manifest,
        receipt=receipt("manifest"),
    localrule: True
    params:
        made_from("manifest"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
