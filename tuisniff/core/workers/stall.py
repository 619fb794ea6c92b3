"""Telling a process that is stuck from one that is slow, or is waiting its turn on a busy machine."""

import time

import psutil

LONGEST_GAP = 1.0  # seconds; a longer gap between two looks means that we were suspended ourselves
IDLE_SHARE = 0.05  # of a core


class StallTimer:
    """Counts the time that a process spends computing or asleep, from when the timer is made."""

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._cpu = self._cpu_seconds()
        self._looked = time.monotonic()
        self._seconds = 0.0

    def read(self) -> float:
        """Call it several times a second."""
        cpu = self._cpu_seconds()
        now = time.monotonic()
        used = cpu - self._cpu
        elapsed = min(now - self._looked, LONGEST_GAP)
        self._seconds += elapsed if self._is_asleep(used, elapsed) else used
        self._cpu = cpu
        self._looked = now
        return self._seconds

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _is_asleep(self, used: float, elapsed: float) -> bool:
        if psutil.LINUX:
            return self._process.status() == psutil.STATUS_SLEEPING
        return used < IDLE_SHARE * elapsed  # elsewhere, a process that sleeps is said to be running
