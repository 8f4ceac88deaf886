"""Known stale references found, other reports, and time, beside two linters if they are on the PATH.

python -m benchmarks.freshness_accuracy stale-references.tsv OWNER/NAME=CLONE...

The table has the columns repository, fixed_by and reference. Each is checked at the parent of `fixed_by`,
and each repository at its tip. Our distinct findings are printed, to be judged by reading.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.freshness_scan import FRESHNESS_ONLY
from benchmarks.synthetic_repo import cost


def ours(printed: str) -> list[str]:
    findings = json.loads(printed)["findings"]
    return [
        f"{found['subject']}: {found['claim']}" for found in findings if found["kind"] != "changed_anchor"
    ]


def ctxlint(printed: str) -> list[str]:
    issues = [issue for file in json.loads(printed)["files"] for issue in file["issues"]]
    return [issue["message"] for issue in issues if issue["severity"] != "info"]


def agents_md_lint(printed: str) -> list[str]:
    return [found["value"] for file in json.loads(printed)["reports"] for found in file["findings"]]


TOOLS = {
    "autodream": ([sys.executable, "-m", "autodream", *FRESHNESS_ONLY], ours),
    "ctxlint": (["ctxlint", "--checks", "paths,commands", "--format", "json"], ctxlint),
    "agents-md-lint": (["agents-md-lint", "check", "--json"], agents_md_lint),
}


def main(table: str, *sources: str) -> None:
    clones = dict(source.split("=", 1) for source in sources)
    cases = defaultdict(list, {(name, "HEAD"): [] for name in clones})
    for row in csv.DictReader(Path(table).read_text().splitlines(), delimiter="\t"):
        cases[row["repository"], f"{row['fixed_by']}^"].append(row["reference"])
    totals, distinct = defaultdict(Counter), set()
    for (name, revision), references in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "-qn", "--shared", clones[name], folder], check=True)
            subprocess.run(["git", "-C", folder, "checkout", "-q", "--detach", revision], check=True)
            for tool, (command, read) in TOOLS.items():
                if not shutil.which(command[0]):
                    continue
                clock, cpu, _, printed = cost(*command, folder=Path(folder))
                reports = read(printed)
                found = sum(any(reference in report for report in reports) for reference in references)
                totals[tool].update(
                    found=found, listed=len(references), reports=len(reports), seconds=clock, cpu=cpu
                )
                print(f"{name} {revision} {tool}: {found}/{len(references)} in {len(reports)}, {clock:.1f} s")
                distinct.update(reports if tool == "autodream" else ())
    for tool, total in totals.items():
        print(tool, {name: round(value, 1) for name, value in total.items()})
    print(*sorted(distinct), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
