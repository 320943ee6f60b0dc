"""The one timing loop. It is here so that both interpreters can run it."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

LONG_SECONDS = 4.0
MAX_CALLS = 6


def timed(call: Callable[[], Any]) -> tuple[Any, float, float, float]:
    """The fields of a `Measurement`."""
    prepared = _megabytes("VmRSS")
    times: list[float] = []
    while len(times) < 2 or (len(times) < MAX_CALLS and sum(times[1:]) < 1):
        answer = None  # or two answers would count towards the peak
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
        if times[0] > LONG_SECONDS:
            break
    peak = _megabytes("VmHWM")
    return answer, min(times), peak, peak - prepared


def _megabytes(field: str) -> float:
    """Linux only. `getrusage` will not do: its peak starts from that of the parent process."""
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6
