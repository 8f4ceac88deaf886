"""The cost of a whole scan, as the input grows tenfold.

python -m benchmarks.scan_speed
"""

import tempfile
from pathlib import Path

from benchmarks.synthetic_repo import build, report

for scale in (1, 10):
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), commits=1_000 * scale, files=500 * scale, statements=200 * scale)
        print(f"{1_000 * scale:,} commits, {500 * scale:,} files, {200 * scale:,} statements")
        report(Path(folder), "scan")
