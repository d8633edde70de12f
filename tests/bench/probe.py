"""What the probes cost a node with 128 ranks and 400 other processes, beside top."""
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

import harness
from bench.figures import Figure

RANKS, OTHERS, CORES = 128, 400, 128
WARM_UP, SAMPLES = 3, 16
TICK_MS = 1000 / os.sysconf("SC_CLK_TCK")

# Every thread runs in every interval, so the probe can pass over none of them.
RANK = """import _thread, sys, time
def work():
    while True:
        time.sleep(0.4)
for _ in range(int(sys.argv[1]) - 1):
    _thread.start_new_thread(work, ())
print(flush=True)
work()
"""


def start(stack, *command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **env):
    process = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=stdout,
                               env=harness.environment(**env), start_new_session=True)
    stack.callback(harness.stop, process)
    return process


@contextlib.contextmanager
def ranks(threads):
    with contextlib.ExitStack() as stack:
        started = [start(stack, sys.executable, "-ISc", RANK, threads, stdout=subprocess.PIPE,
                         PMI_RANK=rank, PMI_SIZE=RANKS) for rank in range(RANKS)]
        for process in started:
            with process.stdout:
                process.stdout.readline()
        yield


def stat(pid):
    """Field N of proc(5) is at N - 3."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def below(top):
    """The descendants of a process, parents first."""
    parents = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            parents.setdefault(int(stat(pid)[1]), []).append(int(pid))
    found = list(parents.get(top, []))
    for pid in found:
        found += parents.get(pid, [])
    return found


def cpu_ms(pids):
    """Of single-threaded processes, and of the children that they have waited for."""
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            total += (int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6 +
                      sum(map(int, stat(pid)[13:15])) * TICK_MS)
    return total


def rss_kib(pid):
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Rss:")[1].split()[0])


def between_samples(seconds):
    """Probes sample on the second, so this is a moment at which they rest."""
    time.sleep(seconds)
    time.sleep((0.7 - time.time()) % 1)


@contextlib.contextmanager
def watching(build, *options):
    """Yields ranktop and top, once both are past their start."""
    with contextlib.ExitStack() as stack:
        front = start(stack, build / "ranktop", "stat", "--per", "node", *options, 1)
        top = start(stack, "top", "-b", "-d", 1)
        between_samples(WARM_UP)
        yield front, top
        assert front.poll() is None and top.poll() is None, "ranktop or top has ended"


def per_sample(*groups):
    """The CPU time of each group, which is a function that lists pids."""
    before = [cpu_ms(group()) for group in groups]
    between_samples(SAMPLES - 0.5)
    used = [(cpu_ms(group()) - ms) / SAMPLES for group, ms in zip(groups, before)]
    assert min(used) > 0, "a program has not sampled"
    return used


def native(build, label, target, memory):
    with watching(build) as (front, top):
        [probe] = below(front.pid)
        early = rss_kib(probe)
        used = per_sample(lambda: [probe], lambda: [top.pid])
        yield Figure(f"Native probe CPU per sample, {label}", *used, "ms", target)
        if memory:
            yield Figure("Native probe memory", rss_kib(probe), rss_kib(top.pid), "KiB", 1)
            yield Figure(f"Native probe memory after {SAMPLES} more samples", rss_kib(probe), early,
                         "KiB", 1.05)


def shell(build):
    with watching(build, "--probe", "shell") as (front, top):
        used = per_sample(lambda: below(front.pid), lambda: [top.pid])
        yield Figure("Shell probe CPU per sample", *used, "ms", 2)


def shell_among(build, count):
    """Its CPU time per sample, with so many sleeping processes of which a quarter are ranks."""
    with contextlib.ExitStack() as stack:
        script = (f"for n in $(seq {count // 4}); do PMI_RANK=$((n - 1)) sleep 600 & "
                  "sleep 600 & sleep 600 & sleep 600 & done; echo; wait")
        start(stack, "sh", "-c", script, stdout=subprocess.PIPE, PMI_SIZE=count).stdout.readline()
        front = start(stack, build / "ranktop", "stat", "--probe", "shell", "--timeout", 300,
                      "--csv", 1, stdout=subprocess.PIPE)
        used = []
        for lines in 6, 8:  # the second has two whole rounds of what is read at every fourth
            for _ in range(lines):
                assert front.stdout.readline()
            used.append(cpu_ms(below(front.pid)))
        return (used[1] - used[0]) / 8


def over_ssh(build):
    with tempfile.TemporaryDirectory() as folder, \
            contextlib.closing(harness.Nodes(Path(folder) / "ssh")) as nodes:
        nodes.add("n1")
        with watching(build, *nodes.options, "-w", "n1"):
            [used] = per_sample(lambda: below(nodes.servers["n1"].pid))
        yield Figure(f"Probe plus its sshd, per second of {CORES} cores", used, CORES * 1000, "ms",
                     0.0001)


def figures(build: Path) -> Iterator[Figure]:
    yield Figure("Shell probe CPU per sample, 4,800 processes / 600", shell_among(build, 4800),
                 shell_among(build, 600), "ms", 10)
    with contextlib.ExitStack() as stack:
        for _ in range(OTHERS):
            start(stack, "sleep", 600)
        with ranks(threads=1):
            yield from native(build, "1 thread a rank", 1 / 10, memory=True)
            yield from shell(build)
            yield from over_ssh(build)
        with ranks(threads=3):
            yield from native(build, "3 threads a rank", 1 / 5, memory=False)
