"""The machine's own Chromium, driven by Playwright. .ci/browser installs one."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    names = (os.environ.get("TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium is on the PATH. Run .ci/browser, or name the program in TEST_CHROMIUM.")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser
