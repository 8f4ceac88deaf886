"""Whether this machine is free for background work: on mains power, cool, and left alone."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

HEADROOM_CELSIUS = 10
_HOT_CELSIUS = 90  # for a sensor that states no limit of its own


class Readings(NamedTuple):
    """None stands for a reading that this machine does not give."""

    on_mains: bool | None
    cool: bool | None
    idle_seconds: float | None


def obstacle(readings: Readings, idle_minutes: float) -> str:
    """Why work may not go ahead, or nothing. A check that cannot be read stops it too."""
    seconds = readings.idle_seconds
    rested = None if seconds is None else seconds >= idle_minutes * 60
    checks = {
        "power": (readings.on_mains, "on battery"),
        "temperature": (readings.cool, "no thermal headroom"),
        "idle time": (idle_minutes == 0 or rested, f"{(seconds or 0) // 60:.0f} of {idle_minutes:g} minutes"),
    }
    return "; ".join(
        f"{name}: {'could not be read' if passed is None else cause}"
        for name, (passed, cause) in checks.items()
        if not passed
    )


def read_machine(platform: str = sys.platform) -> Readings:
    if platform == "darwin":
        return Readings(_on_mains(), _mac_is_cool(), _mac_idle_seconds())
    return Readings(_on_mains(), _sensors_are_cool(), _linux_idle_seconds())


def _on_mains() -> bool | None:
    with suppress(AttributeError, OSError):
        battery = psutil.sensors_battery()
        return True if battery is None else battery.power_plugged
    return None


def _sensors_are_cool() -> bool | None:
    with suppress(AttributeError, OSError):
        if sensors := [sensor for chip in psutil.sensors_temperatures().values() for sensor in chip]:
            return all(
                sensor.current <= (sensor.high or sensor.critical or _HOT_CELSIUS) - HEADROOM_CELSIUS
                for sensor in sensors
            )
    return None


def _mac_is_cool() -> bool | None:
    report = _output("pmset", "-g", "therm")
    if limit := re.search(r"CPU_Speed_Limit\s*=\s*(\d+)", report):
        return int(limit[1]) >= 100
    if level := re.search(r"(?i)thermal warning level\D{0,12}(\d+)", report):
        return int(level[1]) == 0
    return True if "No thermal warning level" in report else None


def _mac_idle_seconds() -> float | None:
    nanoseconds = re.search(r'"HIDIdleTime" = (\d+)', _output("ioreg", "-c", "IOHIDSystem", "-r", "-d", "1"))
    return int(nanoseconds[1]) / 1e9 if nanoseconds else None


def _linux_idle_seconds() -> float | None:
    """Linux has no single source, so this is the latest activity that any of three has seen."""
    seen = []
    if (milliseconds := _output("xprintidle").strip()).isdigit():
        seen.append(int(milliseconds) / 1e3)
    else:
        hints = _output("loginctl", "show-session", "-p", "IdleHint", "-p", "IdleSinceHint")
        if since := re.search(r"IdleSinceHint=(\d+)", hints):
            seen.append(time.time() - int(since[1]) / 1e6 if "IdleHint=yes" in hints else 0)
    for user in psutil.users():
        with suppress(OSError):
            seen.append(time.time() - os.stat(f"/dev/{user.terminal or '?'}").st_atime)
    return min(seen, default=None)


def _output(*command: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, check=True, text=True, timeout=10).stdout
    return ""
