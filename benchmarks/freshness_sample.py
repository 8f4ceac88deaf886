"""Each distinct stale or moved reference at six commits of a repository, to be judged by reading.

python -m benchmarks.freshness_sample REPOSITORY...
"""

import sys
import tempfile
from pathlib import Path

from autodream.sources.git import Repository
from benchmarks.freshness_scan import findings_at

COMMITS = 6  # spread evenly since the first instruction file

for root in map(Path, sys.argv[1:]):
    repo = Repository.open(root)
    line = repo.git("rev-list", "--first-parent", "HEAD").split()
    first = repo.git("rev-list", "--first-parent", "HEAD", "--", "CLAUDE.md", "AGENTS.md").split()[-1]
    line = line[: line.index(first) + 1]
    distinct = {}
    with tempfile.TemporaryDirectory() as cache:
        for revision in line[:: max(1, len(line) // COMMITS)][:COMMITS]:
            for found in findings_at(root, revision, Path(cache)):
                if found.kind != "changed_anchor":
                    distinct.setdefault(found.claim.split("`")[1], (revision, found))
    print(f"{root}: {len(distinct)}")
    for revision, found in distinct.values():
        print(f"  {revision[:8]} {found.evidence[0].source} {found.claim}\n    {found.evidence[0].quote}")
