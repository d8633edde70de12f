"""Shares, imbalance, stacks and hangs, on simulated nodes."""
import csv
import io
import random

import pytest

from harness import checked, document, findings, run, screen
from sim.machines import EPYC, REFERENCE
from sim.nodes import Node, Stack, Thread, job

BARRIER = Stack("main > solve > MPI_Barrier", "solve.c:41")
RECEIVE = Stack("main > halo > MPI_Recv", "halo.c:7")
SEND = Stack("main > halo > MPI_Send", "halo.c:9")
WRITE = Stack("main > write_output > write", "out.c:88", "write", "/scratch/out.h5")
ASLEEP = {"threads": [Thread(demand=0)]}


def node(*details, size=None, **more):
    """One rank for each dictionary of its attributes."""
    ranks = job(range(len(details)), size=size)
    for rank, attributes in zip(ranks, details):
        vars(rank).update(attributes)
    return Node("n1", EPYC if len(ranks) > 8 else REFERENCE, ranks, **{"samples": True, **more})


def waits(*stacks):
    return {"mpi": 1, "stacks": stacks}


def test_shares_and_imbalance_are_in_every_output(simulate):
    path = simulate(node({}, {"mpi": 0.6}, {"mpi": 0.5, "openmp": 0.1}, {"mpi": 0.6}), intervals=20)
    found = document("report", "-r", path)
    (launch,) = found["jobs"]
    assert [tuple(rank["shares"].values()) for rank in launch["ranks"]] == [
        (100, 0, 0), (40, 60, 0), (40, 50, 10), (40, 60, 0)]
    assert (launch["imbalance"], found["nodes"][0]["not_sampled"]) == (45, None)
    finding = findings(path)["load-imbalance"]
    assert (finding["severity"], finding["ranks"], finding["value"]) == ("warning", "0", 45)
    text = run("report", "-r", path).stdout
    assert "CPU time: 55% own code" in text and "OpenMP runtime; imbalance 45%" in text
    assert "▇░" in text and "#:" in run("report", "-r", path, "--ascii").stdout
    assert 'fill="none"' in run("report", "-r", path, "--svg").stdout
    rows = list(
        csv.DictReader(io.StringIO(run("stat", "-r", path, "--per", "rank", "--csv").stdout)))
    assert (rows[0]["mpi"], rows[-1]["mpi"], rows[-1]["own"]) == ("", "60.00", "40.00")
    assert run("stat", "-r", path).stdout.split()[-4:-1] == ["42.50", "55.00", "0.00"]
    assert "60%" in screen(path, "3")


def test_the_rank_that_all_wait_for_stands_out_among_128(simulate):
    ranks = [{"mpi": 0 if n == 77 else 0.7} for n in range(128)]
    path = simulate(node(*ranks, jitter=0.01), Node("n2", REFERENCE), intervals=30)
    (strip,) = [line for line in screen(path, "80x40").splitlines() if line.startswith(">n1")]
    assert (strip.split("│")[2].count("!"), strip.count("░")) == (1, 31)
    assert findings(path)["load-imbalance"]["ranks"] == "77"


@pytest.mark.parametrize("seed", range(8))
def test_noise_is_not_imbalance(simulate, seed):
    draw = random.Random(seed)
    even = node(*[{"mpi": draw.choice([0.1, 0.5, 0.8, 0.95])}] * draw.choice([2, 8, 128]),
                jitter=0.01)
    even.random = draw
    path = simulate(even, intervals=40)
    for at in (3, 6, 12, 40):
        assert "load-imbalance" not in findings(path, "--at", at)


@pytest.mark.parametrize("more, reason", [
    ({"unsampled": "denied", "facts": {"proc/sys/kernel/perf_event_paranoid": "3"}
      }, "perf_event_paranoid=2"),
    ({"unsampled": "denied"}, "seccomp"),
    ({"unsampled": "memory"}, "locked memory"),
    ({"samples": False}, "sampling is off"), ])
def test_without_samples_shares_are_unknown_and_one_line_says_why(simulate, more, reason):
    path = simulate(node({}, {"mpi": 1}, **more), intervals=40)
    found = document("check", "-r", path)
    assert reason in found["nodes"][0]["not_sampled"]
    assert [rank["shares"] for rank in found["jobs"][0]["ranks"]] == [None, None]
    assert (found["jobs"][0]["imbalance"], found["findings"]) == (None, [])
    assert run("report", "-r", path).stdout.count(reason) == 1
    assert ("MPI time unknown" in screen(path, "3")) == ("unsampled" in more)


def test_a_static_mpi_is_not_taken_for_own_code(simulate):
    found = document("check", "-r", simulate(node({"libraries": []}, {"libraries": []})))
    assert "statically" in found["nodes"][0]["not_sampled"] and found["jobs"][0]["shares"] is None


def test_stacks_are_merged_with_the_odd_rank_first(simulate):
    ranks = [waits(BARRIER)] * 3 + [{**ASLEEP, "stacks": [WRITE]}] + [waits(BARRIER)] * 4
    path = simulate(node(*ranks), intervals=40)
    assert run("where", "-r", path).stdout.splitlines()[4:] == [
        "   100%  0-7      main",
        "   100%  3        ├ write_output > write, blocked on /scratch/out.h5 (out.c:88)",
        "   100%  0-2,4-7  └ solve > MPI_Barrier (solve.c:41)",
    ]
    assert document("where", "-r", path)["stacks"][0] == {
        "job": "4714", "ranks": "3", "threads": 1, "share": 100, "lines": [None] * 3,
        "frames": ["main", "write_output", "write"],
        "line": "out.c:88", "blocked": {"call": "write", "file": "/scratch/out.h5"}}
    assert "└ solve > MPI_Barrier" in screen(path, "4")
    assert "rank 3" in screen(path, "4 j j Enter").split("> Core")[1]
    assert findings(path)["no-progress"]["message"] == (
        "Job solver has stood still for 40s: rank 3 in write_output > write, blocked on "
        "/scratch/out.h5 (out.c:88); ranks 0-2,4-7 in solve > MPI_Barrier (solve.c:41).")
    assert "no-progress" not in findings(path, "--at", 29)
    assert "next time" not in run("summary", "-r", path).stdout


def test_a_rare_call_counts_for_its_caller(simulate):
    stacks = [
        Stack("main > work", share=0.94),
        Stack("main > a", share=0.03),
        Stack("main > b", share=0.03)]
    found = document("where", "-r", simulate(node({"stacks": stacks}), intervals=30))["stacks"]
    assert [(each["frames"], round(each["share"])) for each in found] == [(["main", "work"], 94),
                                                                          (["main"], 6)]


TO_AND_FRO = waits(*(Stack(s.frames, s.place, share=0.5) for s in (SEND, RECEIVE)))
SLEEPS = Stack("main > sleep", call="sleep")
STOPPED = {"stopped": True, "stacks": [Stack("main", call="stopped")]}


@pytest.mark.parametrize("other, more, severity", [
    (waits(RECEIVE), {}, "warning"),
    (waits(RECEIVE, Stack("[libmpi.so.40]", share=0.01)), {}, "warning"),
    ({**ASLEEP, "stacks": [SLEEPS]}, {}, None),
    (STOPPED, {}, "warning"),
    (waits(BARRIER), {}, "warning"),
    (waits(RECEIVE), {"size": 3}, None),  # the third may be at work
    (waits(), {}, None),
    (TO_AND_FRO, {}, None),
    ({"stacks": [Stack("main > work")]}, {}, None),
    ({**ASLEEP, "stacks": [WRITE], "does_io": True}, {}, None),
    ({**ASLEEP, "stacks": [SLEEPS], "wakes": True}, {}, None),
    ({"mpi": lambda step: 0 if step == 25 else 1, "stacks": [RECEIVE]}, {}, None),
])
def test_what_counts_as_no_progress(simulate, other, more, severity):
    found = findings(simulate(node(waits(BARRIER), other, **more), intervals=45))
    assert found.get("no-progress", {}).get("severity") == severity


def test_a_suspended_job_does_not_hang(simulate):
    path = simulate(node(STOPPED, STOPPED), intervals=45)
    found = checked("-r", path)
    assert [rank["state"] for rank in found["jobs"][0]["ranks"]] == ["stopped"] * 2
    assert found["verdict"]["finding"] == "time-lost" and "stopped" in found["verdict"]["message"]
