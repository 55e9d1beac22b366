"""traffic-perception evaluate"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.errors import InputError
from traffic_perception.evaluation import fleet
from traffic_perception.evaluation.figures import show, wilson
from traffic_perception.evaluation.outcome import Job, Outcome
from traffic_perception.evaluation.report import write_report
from traffic_perception.evaluation.verdict import Gate, Line, Verdict, read_baseline
from traffic_perception.pipeline import Perception
from traffic_perception.vision.model import kind_of_model


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="bags, videos, folders of those or of frames, data sets")
    shared.add_input(parser)
    add("--labels", type=Path, metavar="FILE", help="start,end,state (default: the CSV of the input's name beside it)")
    add("--truth-topic", metavar="T", help="a LightState or String topic (default: one whose name ends in truth)")
    add("--reference", metavar="T", help="compare with this TrafficLightGroupArray topic (default where no truth is)")
    add("--group", type=int, metavar="ID", help="the reference's group to compare with")
    add("--recorded", action="store_true", help="score the decisions in the bag instead of replaying it")
    add("--report", type=Path, metavar="DIR", help="write report.html and metrics.json, and resume from there")
    add("--export", type=Path, metavar="DIR", help="write the failures' frames and crops for `train`")
    add("--gate", action="append", default=[], metavar="RULE", help="fail unless, for example, 'availability>=95%%'")
    add("--baseline", type=Path, metavar="PATH", help="an earlier report, or a model or YAML to run for comparison")
    add("--jobs", type=shared.count, metavar="N", help="inputs at a time (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def execute(options: Namespace) -> int:
    gates = [Gate.parse(text) for text in options.gate]
    jobs = _jobs(options)
    baseline = _baseline(options, jobs) if options.baseline else None
    verdict = Verdict(_run(jobs, options), gates, baseline)
    print_verdict(verdict)
    if options.report:
        print(f"Report: {write_report(options.report, verdict)}")
    return verdict.status


def print_verdict(verdict: Verdict) -> None:
    def cells(line: Line) -> list[str]:
        name, _, part = line.name.partition(".")
        counts = ["", ""]
        if line.rate:
            counts = ["{} of {}".format(*line.rate), "{:.2%} to {:.2%}".format(*wilson(*line.rate))]
        before = [] if line.baseline is None else [show(line.baseline, bool(line.rate))]
        return [f"  {part}" if part else name, show(line.value, bool(line.rate)), *counts, *before]

    out = terminal.console()
    terminal.complain("warning", (warning for outcome in verdict.outcomes for warning in outcome.warnings))
    terminal.complain("error", verdict.errors[:20])
    if lines := [line for line in verdict.lines() if not line.name.endswith(("px", "p99")) or "." not in line.name]:
        columns = ["Figure", "Value", "Count", "95% interval", *(["Baseline"] if verdict.baseline else [])]
        out.print(terminal.table(columns, map(cells, lines)))
    if failures := verdict.ranked_failures()[:5]:
        rows = ((item.kind, name, item.where, item.detail) for name, item in failures)
        out.print("", terminal.table(("Worst failures", "Input", "Where", "What"), rows))
    problems = ["some input could not be read"] if verdict.errors else []
    if problems := problems + verdict.problems:
        out.print(f"\nFAILED: {'; '.join(problems)}", style="bold red", soft_wrap=True)
    else:
        out.print(f"\nPASSED on {sum(outcome.scored for outcome in verdict.outcomes)} frames", style="bold green")


def _jobs(options: Namespace) -> list[Job]:
    perception, arbiter = shared.settings(options)
    if not options.scheduler:
        Perception(perception)  # a bad model is one error now, not one per input
    inputs = fleet.find_inputs(options.inputs)
    if options.labels and len(inputs) > 1:
        raise InputError("--labels is for one input. With several, put each one's CSV beside it, under its name")
    sources = {"truth_topic": options.truth_topic, "reference_topic": options.reference, "group": options.group}
    reading = replace(shared.input_options(options, arbiter), **sources)
    labels, export = (path and path.absolute() for path in (options.labels, options.export))
    return [
        Job(path, name, perception, arbiter, reading, labels, options.recorded, export) for name, path in inputs.items()
    ]


def _baseline(options: Namespace, jobs: list[Job]) -> dict[str, float]:
    path: Path = options.baseline
    if path.suffix == ".onnx":
        model = {f"{kind_of_model(path)}_model": str(path.absolute())}
        jobs = [replace(job, perception=replace(job.perception, **model)) for job in jobs]  # type: ignore[arg-type]
    elif path.suffix in (".yaml", ".yml"):
        jobs = _jobs(Namespace(**{**vars(options), "config": str(path)}))
    else:
        return read_baseline(path)
    verdict = Verdict(_run([replace(job, export=None) for job in jobs], options))
    return verdict.total.numbers()


def _run(jobs: list[Job], options: Namespace) -> list[Outcome]:
    finished = fleet.Finished(options.report.absolute() / "finished") if options.report else None
    outcomes = {job: outcome for job in jobs if finished and not job.export and (outcome := finished.get(job))}
    if outcomes:
        terminal.complain("note", [f"{len(outcomes)} of {len(jobs)} inputs are unchanged since the last run"])
    waiting = [job for job in jobs if job not in outcomes]
    with terminal.progress_bar() as bar:
        task = bar.add_task("frames" if len(waiting) == 1 else "inputs", total=len(waiting))
        results: Iterable[tuple[Job, Outcome]]
        if options.scheduler:
            results = fleet.on_cluster(waiting, options.scheduler)
        elif len(waiting) == 1:
            results = [(waiting[0], fleet.evaluate(waiting[0], lambda total: bar.update(task, advance=1, total=total)))]
        else:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            results = fleet.on_processes(waiting, options.jobs or cores or 1)
        for job, outcome in results:
            outcomes[job] = outcome
            bar.advance(task)
            if finished:
                finished.keep(job, outcome)
    return [outcomes[job] for job in jobs]
