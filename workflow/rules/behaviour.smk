BEHAVIOUR_TABLES = "behaviour behaviour_tests learning choices agent_choices estimates model_fits"
GAMES = [EVENTS, rules.participants.output if PLAN.excludes_by_motion else []]

if SETTINGS.study:

    rule behaviour_tests:
        """Summarise and test the choices, and fit every agent to them."""
        input:
            GAMES,
        output:
            [RESULTS.group(name) for name in BEHAVIOUR_TABLES.split()],
            receipt=receipt("behaviour_tests"),
        resources:
            **needs("behaviour_tests"),
        params:
            made_from("behaviour_tests"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"

    rule recovery:
        """Ask which agents and parameters these trials can tell apart."""
        input:
            GAMES,
        output:
            [RESULTS.group(name) for name in ("recovery", "model_recovery", "parameter_recovery")],
            receipt=receipt("recovery"),
        resources:
            **needs("recovery"),
        params:
            made_from("recovery"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"

    rule behaviour:
        """All behavioural results, with a report of their own. No image is needed."""
        input:
            rules.describe.output,
            receipts("behaviour_tests", "recovery"),
        output:
            RESULTS.page("behaviour"),
            receipt=receipt("behaviour"),
        resources:
            **needs("behaviour"),
        params:
            made_from("behaviour"),
        shell:
            "{JOB} {rule} {WHOLE} {threads}"
