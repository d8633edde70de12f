"""What sampling costs a busy thread, and the probe.

Two cores cannot show either at the real rate, so the probe's period is shortened on its way."""
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from bench import probe
from bench.figures import Figure

PERIOD_US, SHORT_PERIOD_US, ROUNDS = 97001, 103, 7
MPI = {"LD_PRELOAD": "libmpi.so.40"}

# For each line that comes, it prints how long a fixed piece of work takes.
TIMED = """import select, sys, time
while True:
    if select.select([0], [], [], 0)[0] and sys.stdin.readline():
        start = time.perf_counter()
        for _ in range(5_000_000):
            pass
        print(time.perf_counter() - start, flush=True)
"""


@contextlib.contextmanager
def probe_with_period(build, period_us):
    """It ends if it is asked for another period than PERIOD_US, which would falsify the figures."""
    edit = f"s/ sample {PERIOD_US}$/ sample {period_us}/; t; / sample [0-9]*$/Q"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "probe"
        path.write_text(f"#!/bin/sh\nsed -u '{edit}' | {build}/ranktop-probe\n")
        path.chmod(0o755)
        yield path


def events_of(front):
    """How many threads its probe samples."""
    links = [os.readlink(each) for pid in probe.below(front.pid)
             for each in Path(f"/proc/{pid}/fd").iterdir()]
    return sum("perf_event" in link for link in links)


def thread_cost(build, kind, *command):
    with contextlib.ExitStack() as stack, probe_with_period(build, SHORT_PERIOD_US) as path:
        rank = probe.start(stack, *command, stdin=subprocess.PIPE,
                           stdout=subprocess.PIPE, PMI_RANK=0, PMI_SIZE=1, **MPI)

        def seconds():
            os.write(rank.stdin.fileno(), b"\n")
            return float(rank.stdout.readline())

        alone, sampled = [], []
        for _ in range(ROUNDS):
            alone += [seconds() for _ in range(ROUNDS)]
            with contextlib.ExitStack() as inner:
                front = probe.start(inner, build / "ranktop", "stat", "--probe", path, 0.1)
                probe.between_samples(1)
                assert events_of(front) == 1, "the kernel refuses sampling, or PERIOD_US is stale"
                sampled += [seconds() for _ in range(ROUNDS)]
    # The period runs on while a sample is taken, so the loss is a part of the longer time.
    lost = (1 - min(alone) / min(sampled)) * SHORT_PERIOD_US / PERIOD_US
    yield Figure(f"Time that sampling takes from a {kind} thread, per second", lost * 1e6, 1e6,
                 "us", 0.0002)


def probe_cost(build):
    """The ranks share this machine's cores, but give as many samples as with a core each."""
    period = PERIOD_US * len(os.sched_getaffinity(0)) // probe.RANKS
    with contextlib.ExitStack() as stack, probe_with_period(build, period) as path:
        for _ in range(probe.OTHERS):
            probe.start(stack, "sleep", 600)
        spin = "import os\nos.nice(19)\nprint(flush=True)\nwhile True: pass"
        # In one session, or the kernel would give each as much time as the probe.
        script = f'for n in $(seq 0 {probe.RANKS - 1}); do PMI_RANK=$n "$0" -ISc "$1" & done; wait'
        ranks = probe.start(stack, "sh", "-c", script, sys.executable, spin, stdout=subprocess.PIPE,
                            PMI_SIZE=probe.RANKS, **MPI)
        for _ in range(probe.RANKS):
            ranks.stdout.readline()
        with probe.watching(build, "--probe", path) as (front, top):
            assert events_of(front) == probe.RANKS, "not all ranks are sampled: raise 'ulimit -l'"
            probes = probe.below(front.pid)
            used = probe.per_sample(lambda: probes, lambda: [top.pid])
    yield Figure("Native probe CPU per sample, 128 sampled ranks", *used, "ms", 0.15)


def figures(build: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-o", f"{folder}/timed", Path(__file__).with_name("timed.c")],
                       check=True)
        yield from thread_cost(build, "native", f"{folder}/timed")
    yield from thread_cost(build, "Python", sys.executable, "-ISc", TIMED)
    yield from probe_cost(build)
