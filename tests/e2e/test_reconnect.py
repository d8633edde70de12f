"""Every finding outlasts a reconnection, a repeated hello and a seek."""
import copy

import pytest

from harness import BUILD, SOURCE, document, findings, run, screen
from sim.devices import POLARIS, Card, Gpu
from sim.machines import HASWELL, REFERENCE, SKYLAKE, SMT, regular
from sim.nodes import Node, Process, Stack, job, open_mpi
from test_findings import CASES, IN_JOB, SCHEDULED, on, pair
from test_verdict import LOSSES

EVENT, INTERVALS = 118, 126  # a checkpoint is written after 120 intervals
CGROUP = ":/job"


def gpu_job(cpus, gpus, devices=POLARIS[1]):
    ranks = job(cpus)
    for rank, gpu in zip(ranks, gpus):
        rank.gpu = gpu
    return [Node("n1", POLARIS[0], ranks, devices=devices)]


def limited(ranks, used, kills=0):
    return [on(SMT, ranks, metrics={("memory_limit", CGROUP): 1000 << 20,
                                    ("memory_anon", CGROUP): used << 20,
                                    ("oom_kills", CGROUP): kills})]


def three(odd):
    """Nodes with a rank each. The first has the settings `odd`."""
    usual = {"machine": HASWELL, "devices": [Gpu(0), Gpu(1), Card(0)], "clock": 3000}
    return [Node(f"n{n}", processes=job([0], n, 3), **{**usual, **(odd if n == 1 else {})})
            for n in range(1, 4)]


# id: its nodes, and what the recording's header needs.
SCENARIOS = {
    **{name: (case[0], {}) for name, case in CASES.items()},
    **{name: ([case[0]], {}) for name, case in LOSSES.items()},
    "oom-kill": (limited(job([0], size=2, cgroup="/job") + job(
        [1], 1, 2, cgroup="/job", alive=range(20)), 600, lambda step: int(step == 20)), {}),
    "memory-limit": (limited(job([0], cgroup="/job"), 950), {}),
    "no-progress": ([on(SMT, [open_mpi(n, 2, str(n), mpi=1.0, stacks=[Stack(f"main > {call}")])
                              for n, call in enumerate(["MPI_Recv", "MPI_Barrier"])],
                        samples=True)], {}),
    "shared-gpu": (gpu_job([0, 8, 16, 24], [0] * 4), {}),
    "far-device": (gpu_job([0, 8, 16, 24], range(4)), {}),
    "idle-gpu": (gpu_job([24], [0]), {}),
    "slow-clock": (three({"clock": 2000}), {}),
    "slow-link": (three({"devices": [Gpu(0), Gpu(1), Card(0, rate=100)]}), {}),
    "device-mismatch": (three({"devices": [Gpu(0), Card(0)]}), {}),
    "isa-mismatch": (three({"machine": REFERENCE}), {}),
    "topology-mismatch": (three({"machine": regular(2, 12, smt=2)}), {}),
    "platform-differs": (three({"facts": {"sys/class/dmi/id/product_name": "Other"}}), {}),
    "front-end-newer": ([on(REFERENCE, job([0]))], {"front_end": SKYLAKE}),
    "hidden-ranks": ([on(SMT, [Process(10, None, "orted"), Process(11, "0", parent=10)])], {}),
    "missing-rank": ([on(SMT, [open_mpi(0, 2, "0", **IN_JOB)])], SCHEDULED),
    "duplicate-rank": (pair([open_mpi(0, 2, "0", **IN_JOB)]), SCHEDULED),
}


def test_every_finding_of_a_recording_has_a_scenario():
    ids = {line.split()[0] for line in run(program=BUILD / "obj/tests/tools/checks").stdout
           .splitlines()}
    assert {name for name in ids if not name.startswith("library-")} == set(SCENARIOS)


@pytest.mark.parametrize("event", [{"away": (EVENT, EVENT)}, {"away": (EVENT - 1, EVENT + 1)},
                                   {"hello_at": EVENT}], ids=["brief", "away", "hello"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_finding_outlasts(simulate, tmp_path, name, event):
    nodes, header = SCENARIOS[name]
    nodes = [copy.copy(node) for node in nodes]
    vars(nodes[0]).update(event, sent=set())
    played = simulate(*nodes, intervals=INTERVALS, runtimes=True, level=1, **header)
    indexed = tmp_path / "indexed.rt"
    run("record", "-r", played, "-o", indexed)  # it analyses every interval
    assert name in screen(indexed, f"200x60 =9000 ={EVENT}000 next next ={INTERVALS}000 7")
    if name == "front-end-newer":  # only the views and arch look at the front end
        return
    (episode,) = [each for each in document("summary", "-r", indexed)["findings"]
                  if each["id"] == name]
    assert episode["from"] < EVENT - 1 and episode["to"] == (
        episode["from"] if name in ("oom-kill", "rank-died") else INTERVALS)
    assert findings(indexed)[name]["nodes"] == episode["nodes"]


def test_a_finding_is_not_held_back_again_after_a_reconnection():
    path = SOURCE / "tests/cases/recordings/reconnect.rt"
    assert "On n1, the CPU quota" in screen(path, "200x60 next next next 7", "--at", 4)
    assert [(each["id"], each["nodes"], each["from"], each["to"]) for each in document(
        "summary", "-r", path)["findings"]] == [("cpu-quota", ["n1", "n2"], 0, 9)]


@pytest.mark.parametrize("away, is_found", [((20, 21), True), ((20, 30), False)])
def test_a_hang_is_not_assumed_of_time_that_was_not_seen(simulate, away, is_found):
    node = copy.copy(SCENARIOS["no-progress"][0][0])
    vars(node).update(away=away, sent=set())
    assert ("no-progress" in findings(simulate(node, intervals=45))) == is_found
