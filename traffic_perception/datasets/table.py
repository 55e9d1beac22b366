"""CSV files as people and spreadsheets save them."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

from traffic_perception.errors import InputError

MAX_BYTES = 64 << 20
TITLE_LINES = 20


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    delimiter: str


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the {MAX_BYTES >> 20} MB that a label file may be")
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors="replace")


def has_columns(path: Path, columns: tuple[str, ...]) -> bool:
    return _header(read_text(path).splitlines(), columns) is not None


def read_table(path: Path, columns: tuple[str, ...]) -> Table:
    """The named columns, in any order and case, among others and below any title."""
    lines = read_text(path).replace("\0", "").splitlines(keepends=True)
    header = _header(lines, columns)
    if header is None:
        raise InputError(f"{path} needs a header line with the columns {','.join(columns)}")
    start, delimiter, names = header
    if doubled := [column for column in columns if names.count(column) > 1]:
        raise InputError(f"{path}, line {start + 1}: there are two columns called {doubled[0]}")
    rows = []
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            named = dict(zip(names, cells, strict=False))
            row = Row(path, start + 1 + reader.line_num, {column: named.get(column, "") for column in columns})
            if not any(cells) or cells[0].startswith("# ") or list(map(_name, cells)) == names:
                continue
            if any(cells[len(names) :]):
                raise row.error(f"{len(cells)} values under {len(names)} columns. With decimal commas, separate by ;")
            rows.append(row)
    except csv.Error as error:
        raise InputError(f"{path}, line {start + 1 + reader.line_num}: {error}") from None
    return Table(rows, delimiter)


def _header(lines: list[str], columns: tuple[str, ...]) -> tuple[int, str, list[str]] | None:
    for index, line in enumerate(lines[:TITLE_LINES]):
        for delimiter in ",;\t|":
            names = [_name(cell) for cell in line.split(delimiter)]
            if set(columns) <= set(names):
                return index, delimiter, names
    return None


def _name(cell: str) -> str:
    return re.sub(r"[(\[](s|sec|seconds)[)\]]", "", cell.lower()).strip().strip("\"'# ")
