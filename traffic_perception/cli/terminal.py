"""Tables, progress bars and warnings. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box, progress
from rich.console import Console
from rich.table import Table

from traffic_perception.results import Decision

STYLES = {"red": "bold red", "yellow": "bold yellow", "green": "bold green"}


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 160)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        result.add_column(column, overflow="fold")
    for row in rows:
        result.add_row(*(cell.encode(errors="replace").decode() for cell in row))
    return result


def progress_bar() -> progress.Progress:
    columns = (progress.BarColumn(), progress.TextColumn("{task.completed:.0f}"), progress.TimeRemainingColumn())
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        *columns,
        console=console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    )


def complain(kind: str, messages: Iterable[str]) -> None:
    for message in messages:
        print(f"{kind}: {message}", file=sys.stderr)


def print_decision(out: Console, time: float, decision: Decision, note: str = "") -> None:
    word = decision.color.word
    out.print(f"{time:8.2f} s  {word:<8} {decision.reason.value:<18}{note}".rstrip(), style=STYLES.get(word))
