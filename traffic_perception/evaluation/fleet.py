"""Many inputs: found, shared out among processes or a Dask cluster, and not done twice."""

import hashlib
import multiprocessing
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path

import cv2

from traffic_perception.camera.files import find_images, natural_order
from traffic_perception.datasets.crops import holds_crops
from traffic_perception.datasets.frames import holds_frames
from traffic_perception.errors import InputError, describe
from traffic_perception.evaluation.drives import Progress, evaluate_drive, labels_beside
from traffic_perception.evaluation.outcome import Job, Outcome
from traffic_perception.evaluation.stills import evaluate_crops, evaluate_frames
from traffic_perception.replay.inputs import VIDEO_SUFFIXES, is_bag

PACKAGE = Path(__file__).parent.parent


def find_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    """By unique names. A folder of bags or videos stands for all of them."""
    named: dict[str, Path] = {}
    for path in dict.fromkeys(found.absolute() for given in paths for found in _drives_in(given) or [given]):
        stem = path.name if path.is_dir() else path.stem
        if stem.lower() in ("test", "val", "train"):
            stem = f"{path.parent.name}_{stem}"
        stem = re.sub(r"[\\/:*?\"<>|\s]", "_", stem)[:100]
        named[next(name for n in range(len(named) + 1) if (name := f"{stem}_{n + 1}" if n else stem) not in named)] = (
            path
        )
    return named


def _drives_in(path: Path) -> list[Path]:
    if is_bag(path) or path.suffix.lower() in VIDEO_SUFFIXES:
        return [path]
    if not path.is_dir():
        return []
    if labels_beside(path) and find_images(path):
        return [path]
    return [drive for child in sorted(path.glob("[!.]*"), key=natural_order) for drive in _drives_in(child)]


def evaluate(job: Job, progress: Progress = lambda total: None) -> Outcome:
    """A bad input ends up in the outcome's errors."""
    cv2.setNumThreads(job.perception.threads)
    outcome = Outcome(job.name, str(job.path))
    try:
        if not job.path.exists():
            raise InputError(f"There is no file or folder {job.path}")
        if job.labels and job.path.is_dir() and holds_frames(job.labels):
            evaluate_frames(job, outcome, progress)
            return outcome
        drive = job.labels or is_bag(job.path) or (job.path.is_dir() and labels_beside(job.path))
        if not drive and holds_frames(job.path):
            evaluate_frames(job, outcome, progress)
        elif not drive and holds_crops(job.path):
            evaluate_crops(job, outcome, progress)
        else:
            evaluate_drive(job, outcome, progress)
    except (InputError, OSError) as error:
        outcome.errors.append(describe(error))
    return outcome


def on_processes(jobs: Sequence[Job], workers: int) -> Iterator[tuple[Job, Outcome]]:
    """Each job gets a process of its own, so that a decoder's crash takes no other input with it."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "traffic_perception.replay.bags"])

    def isolated(job: Job) -> tuple[Job, Outcome]:
        with ProcessPoolExecutor(1, context) as process:
            try:
                return job, process.submit(evaluate, job).result()
            except Exception as error:
                return job, _crashed(job, error)

    threads = ThreadPoolExecutor(workers)
    try:
        largest_first = sorted(jobs, key=lambda job: -sum(file.stat().st_size for file in _files(job.path)))
        for future in as_completed([threads.submit(isolated, job) for job in largest_first]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.terminate()


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Iterator[tuple[Job, Outcome]]:
    """Workers need this package, and the inputs at the same paths. Dask gives a dead worker's job to another."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]"') from None
    try:
        client = distributed.Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {scheduler}: {error}") from None
    with client:
        futures = {client.submit(evaluate, job, pure=False): job for job in jobs}
        for future in distributed.as_completed(futures):
            job = futures[future]
            yield job, future.result() if future.status == "finished" else _crashed(job, future.exception())


class Finished:
    """Outcomes on disk. One is reused only for the same input, labels, settings, models and code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        code = sorted([*PACKAGE.glob("*.py"), *PACKAGE.glob("*/*.py"), *PACKAGE.glob("models/*.onnx")])
        self._code = hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()

    def get(self, job: Job) -> Outcome | None:
        file = self._file(job)
        return Outcome.from_json(file.read_text()) if file.is_file() else None

    def keep(self, job: Job, outcome: Outcome) -> None:
        # Only drives: a data set's images may lie anywhere, so a change to them would go unseen.
        if outcome.tracks and not outcome.errors:
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = self._file(job).with_suffix(".partial")
            partial.write_text(outcome.to_json())
            partial.replace(partial.with_suffix(".json"))

    def _file(self, job: Job) -> Path:
        models = [Path(value) for name, value in vars(job.perception).items() if name.endswith("_model") and value]
        labels = job.labels or (labels_beside(job.path) if job.path.exists() else None)
        files = [file for path in (job.path, labels, *models) if path for file in _files(path)]
        state = [
            (file, (facts := file.stat()).st_size, facts.st_mtime_ns)
            for file in files
            if self._folder.parent not in file.parents
        ]
        return self._folder / f"{hashlib.sha256(repr((job, state, self._code)).encode()).hexdigest()[:24]}.json"


def _files(path: Path) -> list[Path]:
    return [file for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()]


def _crashed(job: Job, error: BaseException) -> Outcome:
    return Outcome(job.name, str(job.path), errors=[f"{job.path}: its evaluation crashed: {error!r}"])
