# Each has a job for each participant, a job that sums them up, and a target that ends in the report.
for analysis, stage in PER_PARTICIPANT.items():

    rule:
        name:
            stage
        input:
            rules.preprocess.output,
            rules.masks.output,
            rules.choose.output if SETTINGS.tuned else [],
            EVENTS,
        output:
            RESULTS.part(analysis, "{subject}"),
            receipt=receipt(stage, "{subject}"),
        threads: THREADS
        resources:
            **needs(stage),
        params:
            made_from(stage),
        shell:
            "{JOB} {rule} {wildcards.subject:q} {threads}"

    rule:
        name:
            f"sum_{analysis}"
        input:
            everyones(getattr(rules, stage).output),
            rules.participants.output,
        output:
            RESULTS.group(analysis),
            receipt=receipt(f"sum_{analysis}"),
        resources:
            **needs(f"sum_{analysis}"),
        params:
            made_from(f"sum_{analysis}"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"

    rule:
        name:
            analysis
        input:
            receipts(*MAIN_STAGES),
            receipt(f"sum_{analysis}"),
