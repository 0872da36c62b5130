PREPLAY = CONFIG.preplay
MAZES, WORLDS = PREPLAY.mazes, PREPLAY.worlds


rule maze_trials:
    """Train a method in one seed's mazes, and test it."""
    input:
        settings=settings(
            "preplay.jobs:maze_trials",
            "seed",
            version=2,
            names=MAZES.names,
            training=MAZES.training,
            items=MAZES.items,
            apart=True,
            check=check_of("preplay"),
        ),
    output:
        RESULTS.part("preplay", "mazes-{item}"),
    log:
        RESULTS.log("maze_trials", "{item}"),
    benchmark:
        RESULTS.benchmark("maze_trials", "{item}")
    resources:
        mem_mb=lambda _, attempt: 2000 * attempt,
        runtime=lambda _, attempt: MAZES.minutes * attempt,
    shell:
        JOB


rule world_trials:
    """Train a method in some of Craftax's worlds, and test it in unseen ones."""
    input:
        settings=settings(
            "preplay.jobs:world_trials",
            "seed",
            version=2,
            training=WORLDS.training,
            unseen=WORLDS.unseen,
            gpu=WORLDS.gpu,
            incidental={"checkpoint_minutes": WORLDS.checkpoint_minutes},
            items=WORLDS.items,
            apart=True,
            check=check_of("preplay"),
        ),
    output:
        RESULTS.part("preplay", "worlds-{item}"),
    log:
        RESULTS.log("world_trials", "{item}"),
    benchmark:
        RESULTS.benchmark("world_trials", "{item}")
    resources:
        gpu=int(WORLDS.gpu),
        mem_mb=lambda _, attempt: WORLDS.megabytes * attempt,
        runtime=lambda _, attempt: WORLDS.minutes * attempt,
    shell:
        JOB


rule preplay:
    """Multitask Preplay and its rivals, in mazes and in Craftax."""
    input:
        settings=settings(
            "preplay.jobs:preplay",
            "seed",
            version=3,
            mazes=MAZES.items,
            names=MAZES.names,
            worlds=WORLDS.items,
            humans=PREPLAY.humans,
            apart=True,
        ),
        mazes=expand(rules.maze_trials.output, item=MAZES.items),
        worlds=expand(rules.world_trials.output, item=WORLDS.items),
        humans=found(lambda _: PREPLAY.humans),
    output:
        RESULTS.page("preplay"),
    log:
        RESULTS.log("preplay", WHOLE),
    benchmark:
        RESULTS.benchmark("preplay", WHOLE)
    resources:
        **needs(),
    shell:
        JOB
