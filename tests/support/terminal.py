"""The command line on a real pseudo-terminal."""

import re
import signal
import sys

import pexpect

from tests.support.strix_home import clean_environment

_STYLE = re.compile(r"\x1b\[[\d;]*m")


def at_terminal(home, *words, width=100, **environment):
    arguments = ["-P", "-m", "autodream", *words, "--home", str(home.path)]
    environment = clean_environment(TERM="xterm-256color", NO_COLOR="", COLUMNS=str(width)) | environment
    return pexpect.spawn(
        sys.executable, arguments, env=environment, encoding="utf-8", timeout=60, preexec_fn=_heed_ctrl_c
    )


def _heed_ctrl_c():
    """A test run in the background hands down an ignored SIGINT, which a person's terminal does not."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def screen(child):
    """What is still to come, once the command has ended well."""
    text = child.read().replace("\r\n", "\n")
    assert child.wait() == 0, text
    return text


def unstyled(text):
    return _STYLE.sub("", text)
