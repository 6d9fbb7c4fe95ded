"""Timing, peak memory, and tables."""

import gc
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
COMMAND = [str(BIN / "sitemapconv")]

# A child inherits its parent's peak memory, so a small process stands between us and it.
_LAUNCH = """
import os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


def best(*jobs, seconds=1.5):
    """The best wall time of each job. They take turns, so that all meet the same machine."""
    times, began, rounds = [float("inf")] * len(jobs), time.perf_counter(), 0
    while rounds < 5 or time.perf_counter() - began < seconds:
        for index, job in enumerate(jobs):
            if rounds < 5:
                gc.collect()
            start = time.perf_counter()
            job()
            times[index] = min(times[index], time.perf_counter() - start)
        rounds += 1
    return times


def process(command, runs=1, cwd=None, statuses=("0", "1")):
    """A command's best wall time, and its peak memory in MB."""
    results = []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCH, *map(str, command)],
            capture_output=True,
            text=True,
            check=True,
            cwd=cwd,
        )
        seconds, peak, status = done.stdout.split()
        if status not in statuses or "Traceback" in done.stderr:
            sys.exit(f"{command} failed:\n{done.stderr}")
        results.append(
            (float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)
        )
    return min(results)[0], max(peak for _, peak in results)


def shown(seconds):
    if seconds >= 10:
        return f"{seconds:.0f} s"
    return (
        f"{seconds:.2f} s"
        if seconds >= 1
        else f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"
    )


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def versus(work, ours, peer, theirs):
    row(work, shown(ours), peer, shown(theirs), f"{theirs / ours:.1f}x")
