"""Recordings: their size, and what a seek costs late in a long one."""
import pathlib
import tempfile

import harness
from bench import streams
from bench.costs import cost, medians
from bench.figures import Figure
from sim.machines import REFERENCE

NODES, MINUTES_10, HOURS_12 = 64, 600, 43200


def recorded(folder, nodes, intervals):
    """By the real recorder."""
    plain, path = streams.write(folder / "plain.rt", nodes, intervals), folder / f"{intervals}.rt"
    harness.run("record", "-r", plain, "-o", path, "--force")
    plain.unlink()
    return path


def seeks(build, folder):
    model = streams.full_node("model", streams.ANY_SIZE, REFERENCE, ranks=8)
    paths = {intervals: recorded(folder, streams.Copies(model, NODES).nodes, intervals)
             for intervals in (HOURS_12, MINUTES_10)}
    ranktop, drive = build / "ranktop", build / "obj/tests/tools/drive"
    steps = 5
    commands = {
        f"{steps} steps back": lambda path, end: [
            drive, " ".join(f"={(end - 1 - n) * 1000}" for n in range(steps)), "-r", path],
        "report --at": lambda path, end: [ranktop, "report", "-r", path, "--at", end - 10],
        "hosts -r": lambda path, end: [ranktop, "hosts", "-r", path],
    }
    for name, command in commands.items():
        long, short = medians(*(lambda line=command(path, end): cost(line)
                                for end, path in paths.items()))
        yield Figure(f"CPU, {name}, 12 hours / 10 minutes", long[0], short[0], "s", 2)


def figures(build):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for kind, is_sampled in ("steady", False), ("steady, sampled", True):
            node = streams.full_node("steady", streams.RANKS)
            node.samples = is_sampled
            megabytes = recorded(folder, [node], 3600).stat().st_size / 1e6
            yield Figure(f"An hour's recording of a {kind} node / 3 MB", megabytes, 3, "MB", 1)
        yield from seeks(build, folder)
