"""What the account costs where threads wait, and how soon a healthy job is told."""
import contextlib
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from bench import probe
from bench.costs import cost, medians
from bench.figures import Figure

IDLE_THREADS = 500
BLOCKS_OFTEN = "import time\nprint(flush=True)\nwhile True: time.sleep(0.02)"
BUSY_BESIDE_POOL = """import _thread, sys
lock = _thread.allocate_lock()
lock.acquire()
for _ in range(int(sys.argv[1])):
    _thread.start_new_thread(lock.acquire, ())
print(flush=True)
while True: pass
"""


@contextlib.contextmanager
def job(size, script, *arguments):
    with contextlib.ExitStack() as stack:
        started = [probe.start(stack, sys.executable, "-ISc", script, *arguments,
                               stdout=subprocess.PIPE, PMI_RANK=rank, PMI_SIZE=size, PMI_FD=9)
                   for rank in range(size)]
        for process in started:
            process.stdout.readline()
        yield


def probe_and_top(build):
    with probe.watching(build) as (front, top):
        probes = probe.below(front.pid)
        return probe.per_sample(lambda: probes, lambda: [top.pid])


def figures(build: Path) -> Iterator[Figure]:
    with contextlib.ExitStack() as stack:
        for _ in range(probe.OTHERS):
            probe.start(stack, "sleep", 600)
        with job(probe.RANKS, BLOCKS_OFTEN):
            yield Figure("Native probe CPU per sample, ranks that block often",
                         *probe_and_top(build), "ms", 0.2)
    with job(1, BUSY_BESIDE_POOL, IDLE_THREADS):
        beside, _ = probe_and_top(build)
    with job(1, BUSY_BESIDE_POOL, 0):
        alone, _ = probe_and_top(build)
        ((_, seconds, _),) = medians(lambda: cost([build / "ranktop", "check", "--local"]))
    yield Figure(f"Native probe CPU beside {IDLE_THREADS} idle threads / none", beside, alone, "ms",
                 2)
    yield Figure("A healthy job's verdict, from the start / an interval", seconds, 1, "s", 4)
