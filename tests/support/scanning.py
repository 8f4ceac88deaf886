"""Running the command line as a user does."""

import subprocess

from autodream.gate.places import launcher


def autodream(folder, *arguments, status=0):
    done = subprocess.run([*launcher(), *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done
