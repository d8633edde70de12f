"""What a command costs."""
import os
import statistics
import subprocess
import tempfile
import time

import harness

ROUNDS = 3


def cost(command, status=0, stdout=subprocess.DEVNULL, **env):
    """CPU seconds with its children's, wall seconds, and peak memory in MB."""
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("r") as peak:
        # Our own child would start with our peak.
        process = subprocess.Popen(["time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)],
                                   env=harness.environment(**env), stdin=subprocess.DEVNULL,
                                   stdout=stdout)
        _, ended, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(ended) == status, command
        return (usage.ru_utime + usage.ru_stime, time.monotonic() - start,
                int(peak.read()) * 1024 / 1e6)


def medians(*runs):
    """Take turns, so that a change in the machine's load hits all alike."""
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    return [[statistics.median(column) for column in zip(*results)] for results in zip(*rounds)]
