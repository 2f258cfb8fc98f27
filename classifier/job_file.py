"""A JOB.tsv: rows of split, label and path."""

import csv
from pathlib import Path
from typing import NamedTuple

from classifier.examples import Counts


class BadJob(Exception):
    pass


class Row(NamedTuple):
    split: str
    label: str
    path: str  # as the job gives it
    file: Path


def read_job(job: Path) -> list[Row]:
    with job.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        lines = [[cell.strip() for cell in cells] for cells in csv.reader(file, "excel-tab")]
    rows = [
        _row(job, number, cells)
        for number, cells in enumerate(lines, 1)
        if any(cells) and [cell.lower() for cell in cells[:3]] != ["split", "label", "path"]
    ]
    trained = [row.label for row in rows if row.split == "train"]
    if missing := Counts(trained.count("ham"), trained.count("spam")).missing:
        raise BadJob(f"{job}: {missing}")
    if {row.label for row in rows if row.split == "test"} != {"ham", "spam"}:
        raise BadJob(f"{job}: the test rows need both ham and spam.")
    return rows


def _row(job: Path, number: int, cells: list[str]) -> Row:
    split, label, path, *rest = *cells, "", ""
    split, label = split.lower(), label.lower()
    if split not in ("train", "test") or label not in ("ham", "spam") or not path or any(rest):
        raise BadJob(f"{job}, line {number}: expected train or test, ham or spam, and a path, with tabs between.")
    file = next((file for file in (Path(path), job.parent / path) if file.is_file()), None)
    if file is None:
        raise BadJob(f"{job}, line {number}: there is no file {path}.")
    return Row(split, label, path, file)
