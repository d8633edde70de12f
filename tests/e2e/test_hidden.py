"""Ranks that ranktop cannot see: it says why, and what to do."""
import pytest

import harness
from harness import document, run, screen
from sim.machines import SMT
from sim.nodes import Node, Process, Thread, open_mpi

LAUNCHER = Process(10, None, "orted")
HIDEPID = {"proc/self/mounts": "proc /proc proc rw,hidepid=invisible 0 0"}


def child(**details):
    return Process(11, "0", "my solver", parent=10, **details)


def findings(path):
    """Ranks that are hidden are no fault, but leave the verdict unknown."""
    return harness.findings(path, status=3)


@pytest.mark.parametrize("process, words, fix", [
    (child(readable=False, gid=77), "runs under group 77", "getent group 77"),
    (child(readable=False, gid=77, threads=[Thread(demand=0)]), "runs under group 77", "newgrp"),
    (child(readable=False), "is set-user-ID or has capabilities", "--process"),
    (child(), "has none of its variables", "--process"),
    (child(readable=False, uid=1001), "is another user's", "have the owner run ranktop")])
def test_the_cause_is_named_and_the_fix_works(simulate, process, words, fix):
    path = simulate(Node("n", SMT, [LAUNCHER, process]))
    finding = findings(path)["hidden-ranks"]
    assert words in finding["message"] and fix in finding["fix"]
    assert "--process 'my solver'" in finding["fix"]
    assert "Start a job" not in run("report", "-r", path).stdout + screen(path, "")
    found = document("report", "-r", path, "--process", "my solver")
    assert [rank["pid"] for rank in found["jobs"][0]["ranks"]] == [11]
    assert "hidden-ranks" not in [each["id"] for each in found["findings"]]


def test_hidepid_is_named_unless_the_user_is_exempt(simulate):
    path = simulate(Node("n", SMT, facts=HIDEPID))
    assert "hidepid" in findings(path)["hidden-ranks"]["message"]
    assert "hidepid" in screen(path, "") and "Start a job" not in screen(path, "")
    assert findings(simulate(Node("n", SMT, facts={**HIDEPID, "proc/1/comm": "systemd"}))) == {}
    assert harness.findings(simulate(Node("n", SMT, [open_mpi(0, 1, "0")], facts=HIDEPID))) == {}


def test_a_hidden_rank_is_not_missing(simulate):
    seen = open_mpi(0, 2, "0", variables={"SLURM_JOB_ID": 7})
    path = simulate(Node("a", SMT, [seen]), Node("b", SMT, [LAUNCHER, child()]),
                    scheduler="slurm", job="7")
    assert list(findings(path)) == ["hidden-ranks"]


@pytest.mark.parametrize("processes", [
    [Process(11, "0", "gzip")],
    [Process(11, "0", "sshd", readable=False)],
    [Process(11, "0", "screen", readable=False, gid=43, threads=[Thread(demand=0)])],
    [Process(10, None, "slurmstepd", uid=0), child(variables={"SLURM_JOB_ID": 7})]])
def test_other_work_is_not_taken_for_hidden_ranks(simulate, processes):
    assert findings(simulate(Node("n", SMT, processes))) == {}
