"""The front end's costs: over real sshd, and on the streams of simulated nodes."""
import os
import pathlib
import shlex
import statistics
import subprocess
import tempfile
import time
import zlib

import harness
from bench.figures import Figure
from sim import recording
from sim.machines import EPYC
from sim.nodes import Node, job

HOSTS, RANKS, ROUNDS = 256, 128, 3
FULL_HISTORY = 200


def cost(command, **env):
    """CPU seconds with its children's, wall seconds, and peak memory in MB."""
    start = time.monotonic()
    process = subprocess.Popen(
        list(map(str, command)),
        env=harness.environment(**env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6


def medians(*runs):
    """Take turns, so that a change in the machine's load hits all alike."""
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    return [[statistics.median(column) for column in zip(*results)] for results in zip(*rounds)]


def ssh_child_megabytes(nodes):
    """The proportional share, since the children have their libraries in common."""
    children = [
        subprocess.Popen(
            ["ssh", *nodes.options, "n001", "echo; cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for _ in range(64)
    ]
    for child in children:
        child.stdout.readline()
    kib = [
        int(line.split()[1])
        for child in children
        for line in open(f"/proc/{child.pid}/smaps_rollup")
        if line.startswith("Pss:")
    ]
    for child in children:
        child.communicate()
    return statistics.mean(kib) * 1024 / 1e6


def over_ssh(build, nodes):
    hosts = f"n[001-{HOSTS}]"
    ours, pdsh = medians(
        lambda: cost(
            [build / "ranktop", "report", *nodes.options, "-w", hosts, "-d", 0.2, "--timeout", 60]
        ),
        lambda: cost(
            ["pdsh", "-R", "ssh", "-w", hosts, "true"], PDSH_SSH_ARGS_APPEND=f"-F {nodes.config}"
        ),
    )
    yield Figure(f"Front-end CPU, report of {HOSTS} hosts / pdsh", ours[0], pdsh[0], "s", 1 / 4)
    yield Figure("Wall time of that report / pdsh", ours[1], pdsh[1], "s", 1.5)


def full_node(name, first, size):
    return Node(name, EPYC, job(range(RANKS), first, size), jitter=0.03)


class Copy(Node):
    """Says what a model node said, with rank numbers of its own. Simulating each is too slow."""

    model, said = full_node("model", 0, 999999999), {}

    def __init__(self, index, count):
        super().__init__(f"n{index:05}", EPYC)
        self.first, self.size = index * RANKS, count * RANKS

    def sample(self, step, interval_ms, whole=False):
        key = step if step < 2 else 2 + (step + self.first // RANKS) % 16
        if key not in self.said:
            self.said[key] = list(self.model.sample(key, interval_ms))
        for position, text in enumerate(self.said[key]):
            yield text if step else text.replace(
                f'RANK={position // 2}"', f'RANK={self.first + position // 2}"'
            ).replace("999999999", str(self.size))


def stream(folder, count, intervals):
    return recording.write(
        folder / f"{count}-{intervals}.rt",
        [Copy(i, count) for i in range(count)],
        intervals,
        level=1,
    )


def from_streams(build, folder, ssh_megabytes):
    tools = build / "obj/tests/tools"

    def view(path):
        return cost([tools / "drive", "show", "-r", path])

    def frame(path):
        return float(harness.run("132x43 time", "-r", path, program=tools / "drive").stdout) * 1e6

    short, long = stream(folder, 1000, 3), stream(folder, 1000, FULL_HISTORY)
    (small,), whole = medians(lambda: view(short)), view(long)
    parsing = cost([tools / "parse_only", long])[0] - cost([tools / "parse_only", short])[0]
    per_sample = 1e6 / (1000 * (FULL_HISTORY - 3))
    yield Figure(
        "Front-end CPU per sample / only parsing it",
        (whole[0] - small[0]) * per_sample,
        parsing * per_sample,
        "us",
        3,
    )
    yield Figure(
        "Front-end memory, 1,000 nodes / ssh children", whole[2], 1000 * ssh_megabytes, "MB", 1 / 4
    )
    huge = stream(folder, 10000, 3)
    (large,) = medians(lambda: view(huge))
    yield Figure("CPU, 10,000 nodes / 1,000", large[0], small[0], "s", 11)
    yield Figure("Memory, 10,000 nodes / 1,000", large[2], small[2], "MB", 11)
    yield Figure(
        "A frame after a key, 10,000 nodes / 100",
        frame(huge),
        frame(stream(folder, 100, 3)),
        "us",
        2,
    )


def recording_size(build, folder):
    """A stand-in probe says an hour's messages at once, to the real recorder."""
    node, messages = full_node("steady", 0, RANKS), folder / "messages"
    with messages.open("w") as out:
        for step in range(3601):
            whole = step % recording.KEY_EVERY == 1
            print(*node.sample(step, 1000, whole), sep="\n", file=out)
    probe, path = folder / "probe", folder / "hour.rt"
    (folder / "files").write_text(node.files() + "\n")
    probe.write_text(f"""#!/bin/sh
        echo {shlex.quote(node.hello(EPYC.fingerprint()))}
        while read -r _ verb _; do
            case $verb in files) cat {folder}/files ;; watch) cat {messages} ;; esac
        done
    """)
    probe.chmod(0o755)
    recorder = subprocess.Popen([build / "ranktop", "record", "--probe", probe, "-o", path])
    harness.until(path.exists)
    harness.until(lambda: zlib.decompressobj(31).decompress(path.read_bytes()).count(b" t ") > 3599)
    recorder.terminate()
    recorder.wait()
    yield Figure(
        "An hour's recording of a steady node / 3 MB", path.stat().st_size / 1e6, 3, "MB", 1
    )


def figures(build):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        nodes = harness.Nodes(folder / "ssh")
        try:
            nodes.add("n???", settings="KexAlgorithms curve25519-sha256")
            yield from over_ssh(build, nodes)
            ssh_megabytes = ssh_child_megabytes(nodes)
        finally:
            nodes.close()
        yield from recording_size(build, folder)
        yield from from_streams(build, folder, ssh_megabytes)
