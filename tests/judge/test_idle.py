import time
from types import SimpleNamespace

import psutil
import pytest

from autodream.judge.idle import Readings, obstacle, read_machine


@pytest.mark.parametrize(
    ("readings", "reason"),
    [
        (Readings(True, True, 1800), ""),
        (Readings(False, True, 1800), "power: on battery"),
        (Readings(True, False, 1800), "temperature: no thermal headroom"),
        (Readings(True, True, 130), "idle time: 2 of 30 minutes"),
        (Readings(True, None, None), "temperature: could not be read; idle time: could not be read"),
    ],
)
def test_it_names_each_check_that_stops_a_run(readings, reason):
    assert obstacle(readings, 30) == reason


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(psutil, "users", list)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: SimpleNamespace(power_plugged=False))

    def install(name, output):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("report", "cool"),
    [
        ("Note: No thermal warning level has been recorded", True),
        ("Note: No thermal warning level has been recorded\n\tCPU_Speed_Limit \t= 62", False),
        ("", None),
    ],
)
def test_macos_is_read_through_pmset_and_ioreg(program, report, cool):
    program("pmset", report)
    program("ioreg", '  |   "HIDIdleTime" = 90000000000')
    assert read_machine("darwin") == Readings(False, cool, 90)


def test_linux_is_read_through_sensors_logind_and_x(program, monkeypatch):
    sensor = SimpleNamespace(current=75, high=80, critical=100)
    monkeypatch.setattr(psutil, "sensors_temperatures", lambda: {"cpu": [sensor]}, raising=False)
    assert read_machine("linux") == Readings(False, False, None)
    sensor.current = 50
    program("loginctl", f"IdleHint=yes\nIdleSinceHint={(time.time() - 7200) * 1e6:.0f}")
    assert read_machine("linux") == Readings(False, True, pytest.approx(7200, abs=600))
    program("loginctl", "IdleHint=no\nIdleSinceHint=0")
    assert read_machine("linux").idle_seconds == 0
    program("xprintidle", "5000")
    assert read_machine("linux").idle_seconds == 5
