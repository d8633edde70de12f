"""The live view of 10,000 nodes, in a terminal: from a key to its frame, and its share of a core.

The nodes are simulated, behind a stand-in for srun. All else is the real program."""
import contextlib
import fcntl
import os
import pathlib
import pty
import random
import select
import statistics
import struct
import sys
import tempfile
import termios
import time

from bench import probe
from bench.figures import Figure
from bench.front_end import FULL_HISTORY

NODES, FEW_NODES, SECONDS = 10000, 100, 20
VIEWS = {"Overview": "1", "Node": "2", "Ranks": "3", "Ranks by CPU": "3s", "History": "5",
         "Code": "4"}


class View:
    def __init__(self, stack, build, nodes):
        folder = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "srun").write_text(
            f'#!/bin/sh\nexec {sys.executable} -B -m bench.fake_srun "$@"\n')
        (folder / "srun").chmod(0o755)
        self.rounds = folder / "rounds"
        self.rounds.touch()
        self.terminal, other = pty.openpty()
        stack.callback(os.close, self.terminal)
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 43, 132, 0, 0))
        self.process = probe.start(
            stack, build / "ranktop", "--timeout", 300, stdin=other, stdout=other,
            TERM="xterm-256color", PATH=f"{folder}:{os.environ['PATH']}", FAKE_NODES=nodes,
            FAKE_ROUNDS=self.rounds,
            SLURM_JOB_ID=4714, SLURM_JOB_NODELIST=f"n[00000-{nodes - 1:05}]",
            SLURM_JOB_CPUS_PER_NODE=f"256(x{nodes})")
        os.close(other)

    def read(self, seconds, wanted=None):
        """Until the time is up, or that text has come. Returns whether it has."""
        seen, end = b"", time.monotonic() + seconds
        while select.select([self.terminal], [], [], max(end - time.monotonic(), 0))[0]:
            seen += os.read(self.terminal, 65536)
            if wanted and wanted in seen:
                return True
        return False

    def delays(self, seconds):
        """Of keys at random moments. Each opens or closes the help."""
        found, end, dice = [], time.monotonic() + seconds, random.Random(1)
        while time.monotonic() < end:
            for key, wanted in (b"?", b" help "), (b"?", b"Overview"):
                self.read(dice.uniform(0.01, 0.05))
                start = time.monotonic()
                os.write(self.terminal, key)
                assert self.read(60, wanted), f"no frame after {key!r}"
                found.append(1000 * (time.monotonic() - start))
        return found

    def await_rounds(self, count):
        """Returns the mean interval of so many."""
        wanted = len(self.rounds.read_text().split()) + count
        while len(intervals := self.rounds.read_text().split()) < wanted:
            assert self.process.poll() is None, "ranktop has ended"
            self.read(0.02)
        return statistics.mean(map(float, intervals[-max(count, 1):]))

    def peak_megabytes(self):
        status = pathlib.Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def cpu_seconds(self):
        return sum(map(int, probe.stat(self.process.pid)[11:13])) * probe.TICK_MS / 1000


def measure(build, nodes, seconds, rounds):
    """The delays by phase; once it has settled, its share of a core, its interval, and its
    CPU seconds for one; and its peak of memory after at least so many rounds."""
    with contextlib.ExitStack() as stack:
        view = View(stack, build, nodes)
        assert view.read(60, b"Quit")
        delays = {"while the nodes start": view.delays(2 * seconds)}
        view.await_rounds(seconds // 2)
        start, used = time.monotonic(), view.cpu_seconds()
        interval = view.await_rounds(3 * seconds)
        used = view.cpu_seconds() - used
        settled = (used / (time.monotonic() - start), interval, used / (3 * seconds))
        for name, keys in VIEWS.items():
            os.write(view.terminal, keys.encode())
            delays[name] = view.delays(seconds / 2)
        view.await_rounds(rounds - len(view.rounds.read_text().split()))
        megabytes = view.peak_megabytes()
        os.write(view.terminal, b"q")
        with contextlib.suppress(OSError):
            view.read(60)
        return delays, settled, megabytes


def figures(build):
    few, _, _ = measure(build, FEW_NODES, SECONDS // 5, 1)
    many, (share, interval, used), megabytes = measure(build, NODES, SECONDS, FULL_HISTORY + 10)
    yield Figure(f"CPU of the live view of {NODES:,} nodes / a core", share, 1, "s", 0.5)
    yield Figure("The mean interval that it chooses / 1 s", interval, 1, "s", 1)
    yield Figure("Its CPU for an interval / half a second", used, 0.5, "s", 1)
    yield Figure("Its memory with a full history / 500 MB", megabytes, 500, "MB", 1)
    yield Figure(f"Key to frame, median, {NODES:,} nodes / {FEW_NODES}",
                 *(statistics.median(sum(each.values(), [])) for each in (many, few)), "ms", 2)
    for name, delays in many.items():
        yield Figure(f"Key to frame, slowest, {name} / 100 ms", max(delays), 100, "ms", 1)
