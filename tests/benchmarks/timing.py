import re
import subprocess
import time
from dataclasses import dataclass


@dataclass
class Row:
    work: str
    ours: float
    theirs: float | None = None
    difference: float | None = None  # the largest between our numbers and the peer's
    note: str = ""

    def __str__(self):
        compared = (
            f"{self.theirs:,.{2 if self.theirs < 10 else 0}f} s | {self.theirs / self.ours:.1f}x"
            if self.theirs
            else " | "
        )
        agreement = "" if self.difference is None else f"{self.difference:.0e}"
        return f"| {self.work} | {self.ours:.3g} s | {compared} | {agreement} | {self.note} |"


HEADER = "| Work | neuroreuse | Baseline | Ratio | Difference | Note |\n|---|---|---|---|---|---|"


def timed(work, repeats=1):
    """The best wall time of a few tries, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def timed_command(*words, cwd=None):
    return timed(lambda: subprocess.run(words, cwd=cwd, check=True, capture_output=True))[0]


def job_costs(log):
    """The seconds and megabytes of each stage's jobs, from what they print."""
    costs = {}
    for stage, seconds, megabytes in re.findall(
        r"neuroreuse: (\w+) \S+ took ([\d.]+) s and (\d+) MB", log
    ):
        costs.setdefault(stage, []).append((float(seconds), int(megabytes)))
    return costs
