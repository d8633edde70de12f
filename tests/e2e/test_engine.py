"""How facts are filtered, held and merged: part A of cases/faults.md, and others of its kinds."""
import itertools

import pytest

from harness import SOURCE, document, run, screen, write_script
from sim.machines import SMT
from sim.nodes import Node, job, open_mpi

RECORDINGS = SOURCE / "tests/cases/recordings"
SCHEDULED = {"scheduler": "slurm", "job": "7"}


def launch(name, masks, batch_job=8, **details):
    """Batch job 7 is the watched one."""
    return [open_mpi(n, len(masks), str(mask), job=name, pid=100 * ord(name) + n,
                     variables={"SLURM_JOB_ID": batch_job}, **details)
            for n, mask in enumerate(masks)]


def facts(path, status=1):
    found = document("check", "-r", path, status=status)["findings"]
    return [(each["id"], each["job"], each["ranks"], each["cpus"]) for each in found]


def test_three_jobs_on_one_pu_are_all_named():
    (finding,) = document("check", "-r", RECORDINGS / "three-jobs.rt", status=1)["findings"]
    assert (finding["id"], finding["job"], finding["value"]) == ("shared-cpu", "B", 3)
    assert "jobs 6 (solver), 7 (solver) and 8 (solver) have 3 ranks on CPU 0" in finding["message"]


def test_jobs_that_pile_up_apart_do_not_collide():
    (finding,) = document("check", "-r", RECORDINGS / "disjoint-jobs.rt", status=1)["findings"]
    assert finding["message"] == "On n1, in job 7 (solver), ranks 0 and 1 share CPU 0."
    assert "CPUs of its own" not in finding["fix"]


@pytest.mark.parametrize("before, mine, after", itertools.permutations("ABC"))
def test_my_fault_shows_whatever_the_faults_of_other_jobs(simulate, before, mine, after):
    others = launch(before, [1, 1]) + launch(after, [5, 5])
    for masks, expected in ([3, 3], "shared-cpu"), ([3, 11], "shared-core"):
        ranks = launch(mine, masks, 7, cgroup="/job_7/step_0", cpusets=["0-15"] * 2)
        path = simulate(Node("n1", SMT, others + ranks, slots=16), **SCHEDULED)
        assert [fact[:3] for fact in facts(path) if fact[0] != "unused-cores"] == [
            (expected, mine, "0-1")]
    assert facts(simulate(Node("n1", SMT, others + launch(mine, [2, 3], 7)), **SCHEDULED), 0) == []


def test_without_a_scheduler_each_job_has_its_own_finding(simulate):
    path = simulate(Node("n1", SMT, launch("A", [0, 0]) + launch("B", [5, 5])))
    assert facts(path) == [("shared-cpu", "A", "0-1", "0"), ("shared-cpu", "B", "0-1", "5")]


def test_a_merged_finding_has_the_ranks_of_all_nodes_and_the_cpus_of_the_first(simulate):
    nodes = [Node(f"n{n}", SMT, job(masks, 2 * n, 6)) for n, masks in
             enumerate([[3, 3], [0, 1], [6, 6]])]
    assert facts(simulate(*nodes)) == [("shared-cpu", "4714", "0-1,4-5", "3")]


def test_a_rank_that_ended_is_not_missing_for_any_command():
    path = RECORDINGS / "rank-ended.rt"
    assert facts(path, status=3) == document("report", "-r", path)["findings"] == []
    assert "There are no findings." in screen(path, "n")


def test_caches_that_are_unknown_are_null():
    (node,) = document("report", "-r", RECORDINGS / "no-caches.rt")["nodes"]
    assert [node["counts"][level] for level in ("l3", "l2", "cores")] == [None, None, 8]


@pytest.mark.parametrize("words", ["Your session has ended", "job 7 has ended"])
def test_what_a_node_prints_does_not_end_the_job(tmp_path, words):
    node, probe, path = Node("n", SMT), tmp_path / "probe", tmp_path / "lost.rt"
    (tmp_path / "start").write_text("\n".join(
        [node.hello(SMT.fingerprint()), *node.sample(0, 100), *node.sample(1, 100), ""]))
    (tmp_path / "files").write_text(node.files() + "\n")
    write_script(probe, f"""
        cd {tmp_path} && echo '{words}' >&2 && mkdir ran || exit
        cat start && grep -q ' files$' && cat files
    """)
    done = run("stat", "--probe", probe, 0.1, 12, status=3)
    assert words in done.stderr
    path.touch()  # a new file would be removed, since no node is read
    run("record", "--probe", probe, "-d", 0.1, "--duration", 0, "-o", path, "--force", status=3)
    (lost,) = document("report", "-r", path, status=3)["nodes"]
    assert lost["cause"] == "ended" and words in lost["error"]


def test_a_finding_is_held_for_each_job_by_itself(simulate):
    """Job A's fault lasts two intervals, and then job B's begins."""
    ranks = launch("A", [0, 0], alive=range(3)) + launch("B", [5, 5], alive=range(3, 99))
    path = simulate(Node("n", SMT, ranks), intervals=6)
    shown = ["[shared-cpu" in screen(path, "1", "--at", at) for at in range(1, 7)]
    assert shown == [False, False, False, False, True, True]


def test_the_open_finding_stays_open_when_one_before_it_goes(simulate):
    ranks = launch("A", [0, 0], alive=range(5)) + launch("B", [5, 5]) + launch("C", [6, 6])
    path = simulate(Node("n", SMT, ranks), intervals=6)
    for script in "n", "n next next", "3 n n", "3 n n next next":
        drawn = screen(path, script, "--at", 4)
        assert "ranks 0 and 1 share CPU 5" in drawn and "share CPU 6" not in drawn
