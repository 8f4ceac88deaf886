"""The cost of `autodream coverage` on 50,000 commits.

python -m benchmarks.coverage_speed
"""

import tempfile
from pathlib import Path

from benchmarks.synthetic_repo import build, report

with tempfile.TemporaryDirectory() as folder:
    build(Path(folder), commits=50_000, files=5_000, statements=200)
    print("50,000 commits, 5,000 files")
    report(Path(folder), "coverage")
