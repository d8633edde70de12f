"""The account of simulated jobs: it has all of their time, in the right parts."""
import csv
import io
import random

import pytest

from harness import SOURCE, checked, document, run, screen
from sim.machines import SMT, regular
from sim.nodes import WAITS, Node, Thread, job

PART_OF_WAIT = {"pipe-read": "pipe", "pipe-write": "pipe", "timer": "sleep", "child": "sleep"}
HELD = {"cgroup": "/job_7/step_0", "variables": {"SLURM_JOB_ID": 7}}
SCHEDULED = {"scheduler": "slurm", "job": "7"}


def node(ranks, machine=SMT, **more):
    return Node("n1", machine, ranks, **{"samples": True, "waits": True, **more})


def parts(account):
    return {part: round(percent) for part, percent in account.items() if percent and percent >= 0.5}


@pytest.mark.parametrize("wait", WAITS)
def test_blocked_time_goes_to_what_is_waited_for(simulate, wait):
    path = simulate(node(job([0], threads=[Thread(demand=0.4, wait=wait)], mpi=0.25)), intervals=20)
    found = document("report", "-r", path)
    expected = {"work": 30, "mpi": 10, PART_OF_WAIT.get(wait, wait): 60}
    assert parts(found["account"]) == parts(found["jobs"][0]["ranks"][0]["account"]) == expected
    assert parts(document("summary", "-r", path)["account"]) == expected


def test_an_idle_pool_is_no_loss(simulate):
    threads = [Thread()] * 2 + [Thread(demand=0, wait="lock")] * 30 + [Thread(demand=0.01)]
    found = checked("-r", simulate(node(job(["0-3"], threads=threads))))
    assert parts(found["jobs"][0]["ranks"][0]["account"]) == {"work": 100}
    assert (found["verdict"]["state"], found["findings"]) == ("ok", [])


def test_a_main_thread_that_has_handed_its_work_over_is_no_loss(simulate):
    threads = [Thread(demand=0, wait="lock"), Thread(), Thread()]
    assert parts(checked("-r", simulate(node(job(["0-3"], threads=threads))))["account"]) == {
        "work": 100}


@pytest.mark.parametrize("masks, expected", [
    ([0, 1], {"work": 50, "unused": 50}),
    ([0, 0], {"work": 25, "queued": 25, "unused": 50}),
    ([0, 8], {"work": 25, "unused": 75}),  # two hardware threads of one core
    ([0, 1, 2, 3, 8, 9, 10, 11], {"work": 100})])
def test_a_jobs_account_is_of_the_cores_that_it_holds(simulate, masks, expected):
    path = simulate(node(job(masks, cpusets=["0-3,8-11"] * 2, **HELD)), **SCHEDULED)
    assert parts(checked("-r", path)["account"]) == expected


@pytest.mark.parametrize("seed", range(6))
def test_any_account_sums_to_100_and_no_loss_is_charged_twice(simulate, seed):
    dice = random.Random(seed)
    ranks = job([dice.choice(["0", "1", "2-3", "0-5"]) for _ in range(dice.randint(1, 6))],
                cpusets=["0-5"] * 2, **HELD)
    for rank in ranks:
        rank.mpi = dice.choice([0, 0.2, 0.9])
        rank.threads = [Thread(demand=dice.choice([0, 0.3, 0.7, 1]), wait=dice.choice(WAITS))
                        for _ in range(dice.randint(1, 3))]
    path = simulate(node(ranks, regular(1, 8)), intervals=12, **SCHEDULED)
    for found in checked("-r", path), document("summary", "-r", path):
        accounts = [found["account"], *(rank["account"] for rank in found["jobs"][0]["ranks"])]
        assert [sum(each.values()) for each in accounts] == pytest.approx([100] * len(accounts))
        lost = 100 - found["account"]["work"]
        costs = {each["id"]: each["cost"] or 0 for each in found["findings"]}
        assert lost - 25 <= sum(costs.values()) <= lost + 1


def test_without_samples_only_the_split_of_running_is_unknown(simulate):
    ranks = job([0, 1], threads=[Thread(demand=0.8, wait="file")])
    account = checked("-r", simulate(node(ranks, unsampled="denied")))["account"]
    assert parts(account) == {"running": 80, "file": 20}
    assert [part for part in account if account[part] is None] == ["work", "mpi", "openmp"]


def test_an_old_recording_has_its_waits_as_unknown():
    path = SOURCE / "tests/cases/recordings/three-jobs.rt"
    found = checked("-r", path)
    assert {part for part, value in found["account"].items() if value is None} >= {
        "file", "pipe", "network", "lock", "gpu", "sleep"}
    assert "io-bound" in [each["id"] for each in found["verdict"]["not_checked"]]


def test_the_account_is_in_every_output(simulate):
    path = simulate(node(job([0], threads=[Thread(demand=0.4, wait="file")], mpi=0.25)),
                    intervals=20)
    for command in "check", "report", "where", "summary":
        assert run(command, "-r", path, status=(0, 1)).stdout.splitlines()[1] == (
            "  core time: 30% work, 10% MPI, 60% files")
    assert "30% work, 70% waiting (files), 0% unused" in screen(path, "1")
    assert screen(path, "132x24 3").splitlines()[2].split()[-3:-1] == ["30%", "60%"]
    for per in "node", "rank":
        rows = csv.DictReader(io.StringIO(run("stat", "-r", path, "--per", per, "--csv").stdout))
        assert [float(list(rows)[-1]["account_file"])] == [60]
