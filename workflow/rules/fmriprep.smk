if SETTINGS.fmriprep:

    rule fmriprep:
        """Preprocess a participant's raw data in the user's container."""
        output:
            receipt=receipt("fmriprep", "{subject}"),
        threads: SETTINGS.fmriprep.threads
        resources:
            mem_mb=lambda wildcards, attempt: SETTINGS.fmriprep.mem_mb * attempt,
            runtime=60 * SETTINGS.fmriprep.hours,
        params:
            made_from("fmriprep"),
        shell:
            "{JOB} {rule} {wildcards.subject:q} {threads}"
