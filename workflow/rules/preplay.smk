# A job is one method and one seed.
for kind in ("maze", "world"):

    rule:
        name:
            f"{kind}_trials"
        output:
            RESULTS.part("preplay", kind + "s-{item}"),
            receipt=receipt(f"{kind}_trials", "{item}"),
        resources:
            **needs(f"{kind}_trials"),
        params:
            made_from(f"{kind}_trials"),
        shell:
            "{JOB} {rule} {wildcards.item} {threads}"


rule preplay:
    """Multitask Preplay and its rivals, in mazes and in open worlds."""
    input:
        expand(rules.maze_trials.output, item=items(PLAN, "maze_trials")),
        expand(rules.world_trials.output, item=items(PLAN, "world_trials")),
    output:
        RESULTS.page("preplay"),
        receipt=receipt("preplay"),
    resources:
        **needs("preplay"),
    params:
        made_from("preplay"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
