"""What rules are written with: their settings files, the user's files, and their resources.

Snakemake calls these while it builds its graph, and only for the jobs that the targets need. So the
checks that run, and the results that are touched, are exactly those of the request.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from neuroreuse import migration, registry
from neuroreuse.config.schema import UNSET
from neuroreuse.data.sizes import Size
from neuroreuse.errors import InputError, Problems, suggest
from neuroreuse.files import write_text
from neuroreuse.layout import WHOLE, Layout
from neuroreuse.ledger import Ledger
from neuroreuse.locks import hold
from neuroreuse.pipeline.flow import Flow
from neuroreuse.pipeline.freshness import DESCRIPTION, Freshness, Job
from neuroreuse.pipeline.launch import CACHE, calm_scheduler, launch, refusing, stands_alone
from neuroreuse.pipeline.output import provenance, versions
from neuroreuse.pipeline.plan import paths_in
from neuroreuse.pipeline.stage import Settings, Stage, as_text

Wildcards = Any


class Wiring:
    def __init__(self, workflow: Any, rules: Any, config: Mapping[str, Any]) -> None:
        self.plan, root = launch(workflow, config)
        self.results, self.alone = Layout(root), stands_alone(workflow)
        self._workflow, self._rule_name = workflow, workflow.modifier.modify_rulename
        self._stages: dict[str, Stage] = {}
        self._settings = Settings(self.plan)
        self._flow = Flow(rules, self._stages, self.plan.subjects)
        self._freshness = Freshness(self.plan.layout, root, self._flow, self._settings)
        self._sizes: dict[str, Size] = {}
        self._done: set[object] = set()

    def settings(self, job: str, *keys: str, version: int, **values: Any) -> Callable[..., str]:
        """A rule's `settings` input: these config keys and values, which are all that its job sees.

        A value may be a function of the participant. Every path among them is watched for change.
        The keywords that are fields of ``Stage`` go to it.
        """
        own = {
            k: values.pop(k)
            for k in ("check", "items", "apart", "incidental", "claims")
            if k in values
        }
        stage = Stage(job, version, {k: getattr(self.plan.config, k) for k in keys} | values, **own)
        self._stages[stage.name] = stage
        return lambda wildcards: self._request(stage, next(iter(wildcards), WHOLE))

    def found(self, find: Callable[[Any], object]) -> Callable[[Wildcards], list[str]]:
        """A rule's input of the user's own files, or of those that stand in for them."""

        def files(wildcards: Wildcards) -> list[str]:
            if not self._workflow.is_main_process:
                return []
            paths = dict.fromkeys(paths_in(find(wildcards.get("subject"))))
            return [spelt for path in paths if (spelt := self._spelt(path))]

        return files

    def needs(self, work: str = "tables", time: float = 1, memory: float = 1) -> dict[str, Any]:
        """Memory and minutes for so many times a kind of work, doubled on each retry."""

        def size(wildcards: Wildcards) -> Size:
            usual = self.plan.simulation[1] if self.plan.simulation else Size()
            own = self._sizes.get(wildcards.get("subject"), usual)
            return replace(own, participants=len(self.plan.subjects))

        def mem_mb(wildcards: Wildcards, threads: int, attempt: int) -> int:
            return round(memory * size(wildcards).memory_mb(work, threads)) * 2 ** (attempt - 1)

        def runtime(wildcards: Wildcards, attempt: int) -> int:
            return size(wildcards).minutes(work, time) * 2 ** (attempt - 1)

        return {"mem_mb": mem_mb, "runtime": runtime}

    def check_images(self) -> None:
        """Check the main path's inputs, unless these very ones have passed before."""
        plan = self.plan
        inputs = [(plan.inputs(s), plan.rois(s)) for s in plan.subjects]
        checked = [plan.config, plan.subjects, inputs, plan.participants_table, versions()]
        passed = CACHE / f"checked-{self._settings.digest(checked)}.json"
        if not passed.exists() or any(own.messages for own in plan.problems.values()):
            from neuroreuse.pipeline.checks import check_images

            sizes = {subject: asdict(own.size) for subject, own in check_images(plan).items()}
            write_text(passed, json.dumps(sizes))
        self._sizes = {s: Size(**size) for s, size in json.loads(passed.read_bytes()).items()}
        for subject, size in (
            self._sizes.items() if self._is_real and self._workflow.local_exec else ()
        ):
            size.require_memory(subject)

    def check_behaviour(self) -> None:
        if self.check_images not in self._done:
            from neuroreuse.pipeline.checks import check_behaviour

            check_behaviour(self.plan)

    def check_designs(self) -> None:
        from neuroreuse.pipeline.checks import check_designs

        check_designs(self.plan)

    @cached_property
    def has_run(self) -> bool:
        """Whether the study's own results are there, or are about to be."""
        config, typed = (
            self.plan.config,
            {n for n in ("all", *registry.analyses()) if self._is_typed(n)},
        )
        apart = bool(typed) and typed <= {"calibration", "power", "preplay"}
        can = bool(config.rois) and config.derivatives_dir != UNSET
        return can and (self.plan.layout.group("accuracy").exists() or (self.alone and not apart))

    def _is_typed(self, target: str) -> bool:
        return self._rule_name(target) in sys.argv

    @cached_property
    def analyses(self) -> dict[str, list[str]]:
        """The analyses in the report, with their rules: those asked for, now or before.

        One stays, and is kept up to date, until its folder is deleted.
        """
        layout, found = self.plan.layout, {}
        for name, stages in self._reported.items():
            ran = migration.is_due(layout) or any((layout.stages / s).exists() for s in stages)
            if self._is_typed(name) or (ran and (layout.root / name).is_dir()):
                found[name] = stages
        return found

    def analysis_outputs(self) -> list[str]:
        """What the report reads of them: the outputs of their rules that are one job."""
        rules = (self._flow.rule(stage) for own in self.analyses.values() for stage in own)
        return [str(file) for rule in rules if not rule.wildcard_names for file in rule.output]

    @property
    def _reported(self) -> dict[str, list[str]]:
        """The rules of each analysis that has a section of the report."""
        return {
            name: [
                stage.name for stage in self._stages.values() if stage.job.startswith(f"{package}.")
            ]
            for name, package in zip(registry.analyses(), registry.ANALYSES, strict=True)
            if find_spec(f"neuroreuse.{package}.section")
        }

    @property
    def _is_real(self) -> bool:
        workflow = self._workflow
        return bool(workflow.executor_plugin) and not (workflow.dryrun or workflow.touch)

    def _request(self, stage: Stage, item: str) -> str:
        path = self.results.settings(stage.name, item)
        if not self._workflow.is_main_process:
            return str(path)
        if (stage.name, item) not in self._freshness.jobs:
            with refusing(lambda: self.plan.layout.root, self._is_real and not stage.apart):
                try:
                    self._prepare(stage, item)
                except OSError as error:
                    raise InputError(f"{error}. Check that `output_dir` can be written.") from None
        job = self._freshness.jobs[stage.name, item]
        if not (job.current or self._is_real):
            # A dry run changes nothing, and shows the job by an input that is new.
            write_text(path := CACHE / "preview" / stage.name / path.name, as_text(job.content))
        return str(path)

    def _prepare(self, stage: Stage, item: str) -> None:
        layout, problems = self.plan.layout, Problems()
        if not stage.apart:
            self.plan.problems["sample"].raise_any()
        if item not in (items := self._flow.items(stage.name)):
            raise InputError(f"The config has no '{item}' for {stage.name}. {suggest(item, items)}")
        checks = [self._stages[name].check for name in self._flow.above(stage.name)]
        for check in sorted(filter(None, checks), key=lambda check: check != self.check_images):
            self._once(check)
        if self._is_real and (layout.stages.exists() or migration.is_due(layout)):
            self._once(self._take_over)

        jobs = list(self._freshness.inspect(stage.name, item, problems))
        if not stage.apart:
            with problems.noted():
                self._once(self._require_description)
        if not migration.is_due(layout):
            problems.raise_any()
        if self._is_real:
            self._once(self._take_over)
            for job in jobs:
                self._freshness.settle(job)
            if not stage.apart:
                self._once(self._describe)
            self._workflow.iocache.clear()
        self._forget_records(jobs)

    def _once(self, work: Callable[[], object]) -> None:
        if work not in self._done:
            work()
            self._done.add(work)

    def _take_over(self) -> None:
        layout = self.plan.layout
        lock = hold(layout.stages / "workflow.lock", wait=False)
        if lock == "taken":
            raise SystemExit(
                f"{layout.root}: another run is writing here. Wait for it, or stop it."
            )
        if lock == "held" and self.alone:
            # Ours ends with its holder. Snakemake's would outlive a crash, and need --unlock.
            persistence = self._workflow.persistence
            persistence.lock = persistence.unlock = persistence.noop
        if self.alone:
            calm_scheduler(self._workflow)
        if migration.is_due(layout):
            stage = self._stages.get("fmriprep")
            migration.migrate(layout, partial(self._settings.content, stage) if stage else None)

    def _require_description(self) -> None:
        layout = self.plan.layout
        Ledger(layout, DESCRIPTION, WHOLE).require_ours(provenance(self.plan, []))

    def _describe(self) -> None:
        layout = self.plan.layout
        dropped = [
            s for name, own in self._reported.items() if name not in self.analyses for s in own
        ]
        self._freshness.discard_outdated(dropped)
        for name in self.analyses:
            (layout.root / name).mkdir(exist_ok=True)
        ledger = Ledger(layout, DESCRIPTION, WHOLE)
        for path, text in provenance(self.plan, list(self.analyses)).items():
            ledger.write(path, text)
        layout.refusal.unlink(missing_ok=True)

    def _forget_records(self, jobs: list[Job]) -> None:
        """Drop Snakemake's record of our own files where a kill or a move has made it wrong."""
        records = self._workflow.persistence
        interrupted = records._filter_incomplete_keys([f for job in jobs for f in job.outputs])
        for job in jobs:
            read = records.input(job.outputs[0]) if job.current else None
            if interrupted.intersection(job.outputs) or not all(map(os.path.exists, read or [])):
                for output in job.outputs:
                    records.cleanup_metadata(output)

    def _spelt(self, path: Path) -> str | None:
        """None for a file that Snakemake cannot take as an input. Its settings still watch it."""
        if self.plan.is_made(path):
            return str(self.results.root / path.relative_to(self.plan.layout.root))
        if {"{", "}"} & set(str(path)) or not path.is_file() or path.stat().st_mtime > time.time():
            return None
        if self.alone:
            return ancient(str(path))  # its content decides, and not its date
        relative = os.path.relpath(path)
        is_theirs = any(rule.is_producer(relative) for rule in self._workflow.rules)
        return relative if is_theirs else str(path)
