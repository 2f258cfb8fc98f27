"""The accuracy table in docs/accuracy.md: python -m tests.bench.accuracy JOBS SCORES

JOBS is the folder of job files. SCORES collects a file for each run, named like full-sa0.tsv, and a run whose file is
there is not repeated. A peer's scores, saved there as bogofilter-sa0.tsv and so on, get rows of their own.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from classifier.figures import Scores
from classifier.thresholds import Thresholds

GROUPS = {
    "sa0-4": [f"sa{fold}" for fold in range(5)],
    "later": ["later"],
    "cold": ["cold"],
    "enron1-3": ["enron1", "enron2", "enron3"],
    "fewspam1-3": ["fewspam1", "fewspam2", "fewspam3"],
    "enron1": ["enron1"],
    "sa0": ["sa0"],
    "data100": ["data100"],
}
USUAL = list(GROUPS)[:5]
RUNS = {  # options, and groups of jobs
    "mlp": (["--model", "mlp"], USUAL),
    "full": ([], [*USUAL, "enron1"]),
    "tuned": (["--fine-tune"], ["later", "cold", "enron1"]),
    "classic-mlp": (["--model", "classic-mlp"], ["cold"]),
    "classic-bert": (["--model", "classic-bert"], ["sa0", "data100"]),
}
PEERS = ("bogofilter", "spamassassin", "rspamd")


def evaluate(job, options, scores):
    draft = scores.with_suffix(".part")
    command = [Path(sys.executable).with_name("spamweb"), "evaluate", job, "--scores", draft, *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    draft.rename(scores)


def cells(files):
    """1-AUC is the mean over the jobs, and the rest are shares of all their messages."""
    errors, counts = [], Counter()
    for file in files:
        rows = [line.split("\t") for line in file.read_text().splitlines()]
        scores = Scores(*([float(row[1]) for row in rows if row[0] == label] for label in ("ham", "spam")))
        errors.append(scores.figures(Thresholds(0.5, 0.5))["one_minus_auc"])
        counts.update([*(row[0] for row in rows), *((row[0], row[3]) for row in rows if row[3:])])
    shares = [
        counts["ham", "junk"] / counts["ham"],
        counts["spam", "inbox"] / counts["spam"],
        (counts["ham", "quarantine"] + counts["spam", "quarantine"]) / (counts["ham"] + counts["spam"]),
    ]
    return [f"{100 * fmean(errors):.3g}", *(f"{100 * share:.2f}" if counts["ham", "inbox"] else "" for share in shares)]


def main(jobs, folder):
    folder.mkdir(exist_ok=True)
    print("| Jobs | Filter | 1-AUC | Good mail junked | Spam in the inbox | Held |\n|---|---|---|---|---|---|")
    for group, names in GROUPS.items():
        for run in (*PEERS, *RUNS):
            files = [folder / f"{run}-{name}.tsv" for name in names]
            options, groups = RUNS.get(run, ([], USUAL))
            if group not in groups or (run in PEERS and not all(file.exists() for file in files)):
                continue
            for name, file in zip(names, files, strict=True):
                if not file.exists():
                    evaluate(jobs / f"{name}.tsv", options, file)
            print(f"| {' | '.join([group, run, *cells(files)])} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
