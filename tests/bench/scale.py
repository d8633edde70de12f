"""Ten times the ranks, threads, jobs or hours take no more than ten times the CPU and memory."""
import pathlib
import tempfile

from bench import streams
from bench.costs import cost, medians
from bench.figures import Figure
from sim.machines import REFERENCE
from sim.nodes import Thread

NODES, INTERVALS, HOUR = 100, 20, 3600


def with_ranks(times):
    """They share their PUs, so that both sizes have the same findings."""
    model = streams.full_node("model", streams.ANY_SIZE, ranks=times * streams.RANKS)
    for index, rank in enumerate(model.processes):
        rank.mask = str(index % 64)
    return streams.Copies(model, NODES).nodes, INTERVALS


def with_threads(times):
    model = streams.full_node("model", streams.ANY_SIZE, ranks=16)
    for rank in model.processes:
        rank.threads = [Thread() for _ in range(8 * times)]
    return streams.Copies(model, 8 * NODES).nodes, INTERVALS


def with_jobs(times):
    model = streams.full_node("model", streams.ANY_SIZE)
    return streams.Copies(model, times * NODES, one_rank_jobs=True).nodes, INTERVALS


def with_hours(times):
    model = streams.full_node("model", streams.ANY_SIZE, REFERENCE, ranks=8)
    return streams.Copies(model, 4).nodes, times * HOUR


def figures(build):
    view = [build / "obj/tests/tools/drive", "show"]
    cases = {"ranks on a node": (with_ranks, view), "threads": (with_threads, view),
             "jobs": (with_jobs, view),
             "hours in a summary": (with_hours, [build / "ranktop", "summary"])}
    with tempfile.TemporaryDirectory() as folder:
        for name, (make, command) in cases.items():
            paths = [streams.write(pathlib.Path(folder) / f"{times}.rt", *make(times))
                     for times in (10, 1)]
            large, usual = medians(*(lambda path=path: cost([*command, "-r", path])
                                     for path in paths))
            yield Figure(f"CPU, ten times the {name}", large[0], usual[0], "s", 11)
            yield Figure("Memory for that", large[2], usual[2], "MB", 11)
