from neuroreuse.gem.simulate.layout import Dataset, schedule

if SETTINGS.simulation:
    DATASET = Dataset(SETTINGS.bids_dir.relative_to(SETTINGS.output_dir))
    SIMULATED_RUNS = [DATASET.run("{subject}", slot) for slot in schedule(SETTINGS.simulation)]

    rule simulate_template:
        """A brain-shaped volume with FreeSurfer's labels."""
        output:
            DATASET.template,
            receipt=receipt("simulate_template"),
        resources:
            **needs("simulate_template"),
        params:
            made_from("simulate_template"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"

    rule simulate_events:
        """Agents play the localizer and the game."""
        output:
            everyones([run.events for run in SIMULATED_RUNS] + [DATASET.estimates("{subject}")]),
            receipt=receipt("simulate_events"),
        resources:
            **needs("simulate_events"),
        params:
            made_from("simulate_events"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"

    rule simulate_images:
        """Scan a simulated participant."""
        input:
            rules.simulate_template.output,
        output:
            DATASET.segmentation("{subject}"),
            [[run.bold, run.confounds, *run.sidecars] for run in SIMULATED_RUNS],
            receipt=receipt("simulate_images", "{subject}"),
        resources:
            **needs("simulate_images"),
        params:
            made_from("simulate_images"),
        shell:
            "{JOB} {rule} {wildcards.subject:q} {threads}"
