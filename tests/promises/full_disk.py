"""Each command on a small real disk, with one more page free each time. It needs its own mount namespace."""

import os
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from autodream import AutodreamError
from tests.promises.scenes import COMMANDS, before_and_after, copy_of, found_by_the_next_command, prepare
from tests.support.strix_home import StrixHome


def fill(path, pages_left):
    disk = os.statvfs(path.parent)
    path.write_bytes(bytes((disk.f_bavail - pages_left) * disk.f_bsize))


def main(source, scratch):
    disk = scratch / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=True)
    for command, work in COMMANDS.items():
        ready = copy_of(source, scratch / "ready")
        prepare(ready, command)
        before, after = before_and_after(ready, command, scratch / "whole")
        for pages in count():
            home, finished = copy_of(ready, disk / "home"), False
            fill(disk / "filler", pages)
            with suppress(AutodreamError, OSError):
                work(home)
                finished = True
            (disk / "filler").unlink()
            if command == "scan" and not finished:
                work(home)
            assert found_by_the_next_command(home) in ([after] if finished else [before, after])
            if finished:
                break
        assert pages, f"{command} never met the full disk"
        print(f"{command}: met a full disk at {pages} sizes")


if __name__ == "__main__":
    main(StrixHome(sys.argv[1]), Path(sys.argv[2]))
