"""The views where there is nothing to show or to click on."""
from harness import RANKTOP, findings, run, screen
from sim.machines import REFERENCE, SMT
from sim.nodes import Node, job, open_mpi


def test_where_does_not_wait_for_the_ranks_of_other_batch_jobs(simulate):
    node = Node("n", SMT, job([0, 1], variables={"SLURM_JOB_ID": 8}))
    path, message = simulate(node, scheduler="slurm", job="7"), "The job runs no program on these"
    assert message in screen(path, "4") and message in run("where", "-r", path).stdout


def test_a_click_below_the_list_of_jobs_picks_none(terminal, tmp_path):
    squeue = tmp_path / "squeue"
    squeue.write_text('#!/bin/sh\nfor id in 1 2 3; do echo "$id user 0:07 1:00 n1 job$id"; done\n')
    squeue.chmod(0o755)
    view = terminal(f"PATH={tmp_path}:$PATH exec {RANKTOP}", rows=6)
    assert "job3" not in view.expect("job2", "q Quit")
    view.keys("-l", "\x1b[M #&\x1b[M##&")  # a press and a release in column 3 of the last row
    view.keys("End")
    view.expect("this machine", "Enter Watch")


def test_next_passes_over_no_finding_when_the_open_one_has_gone(simulate):
    ending = job([0, 0], job="1", alive=range(10))
    lasting = [open_mpi(rank, 2, "0-15", job="2", pid=500 + rank) for rank in (0, 1)]
    path = simulate(Node("n", SMT, ending + lasting), Node("old", REFERENCE), intervals=20)
    first, second, *others = findings(path, "--at", 8)
    assert first == "shared-cpu" and others
    assert f" {second} " in screen(path, "n " + "next " * 10 + "n", "--at", 8)
