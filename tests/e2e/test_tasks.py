"""Jobs without a launcher."""
import json
import os
import sys

import pytest

from harness import checked, BURN, RANKTOP, document, run, screen, until
from sim.machines import regular
from sim.nodes import FORKED, MPI, Node, Process, Thread, job
from sim.procroot import Root

CGROUP = "/slurm/job_7/step_batch"
IDLE = [Thread(demand=0)]


def process(pid, name="python3", variables=None, **more):
    variables = {"SLURM_JOB_ID": 7} if variables is None else variables
    return Process(pid, "0-1", name, **{"parent": 10, "variables": variables, "cgroup": CGROUP,
                                        "cpusets": ["0-1"] * 3, **more})


@pytest.fixture
def batch(simulate):
    def write(*processes, others=()):
        script = process(10, "bash", parent=1, threads=IDLE)
        return simulate(Node("n1", regular(1, 8), [script, *processes], 2), *others,
                        scheduler="slurm", job="7", runtimes=True, intervals=6)
    return write


def check(path):
    found = checked("-r", path)
    return ([[rank["pid"] for rank in each["ranks"]] for each in found["jobs"]],
            {each["id"]: each for each in found["findings"]})


def test_a_serial_job_is_told_that_its_cores_are_idle(batch):
    path = batch(process(11), process(12, "tee", threads=IDLE))
    pids, findings = check(path)
    assert (pids, list(findings)) == ([[11]], ["unused-cores"])
    assert "This may be a serial phase" in findings["unused-cores"]["fix"]
    text = run("report", "-r", path).stdout
    assert "job 7 (python3), 1 process (no launcher)" in text
    assert "rank" not in text.replace("ranktop", "") and "other work" not in text
    assert screen(path, "3").startswith(" Job 7 ")


def test_an_mpi_program_without_its_launcher_is_a_serial_job(batch):
    daemon = process(12, "orted", parent=11, threads=IDLE)
    pids, findings = check(batch(process(11, "lmp", libraries=[MPI]), daemon))
    assert (pids, list(findings)) == ([[11]], ["unused-cores"])
    assert check(batch(process(11), daemon))[0] == []


def test_a_count_of_threads_that_holds_it_back_is_named(batch):
    variables = {"SLURM_JOB_ID": 7, "OMP_NUM_THREADS": 1}
    _, findings = check(batch(process(11, variables=variables, libraries=["/lib/libgomp.so.1"])))
    assert "export OMP_NUM_THREADS=2" in findings["unused-cores"]["fix"]


@pytest.mark.parametrize("workers, ids", [(2, []), (4, ["shared-cpu"])])
def test_a_pool_is_judged_by_its_busy_workers(batch, workers, ids):
    parent = process(11, threads=[Thread(demand=lambda step: step < 2)])
    path = batch(parent, *(process(20 + n, parent=11, flags=FORKED) for n in range(workers)))
    _, findings = check(path)
    assert list(findings) == ids
    for finding in findings.values():
        assert "processes 1-4 share CPUs 0-1" in finding[
            "message"] and "at most 2 workers" in finding["fix"]
        assert "[shared-cpu]" in run("summary", "-r", path).stdout


def test_processes_are_found_by_variable_descent_or_cgroup(batch):
    pids, _ = check(batch(
        process(11), process(12, variables={}, cgroup="/"), process(13, variables={}, parent=1),
        process(14, variables={}, parent=1, cgroup="/slurm/job_77/step_0"),
        process(15, variables={"SLURM_JOB_ID": 8}, parent=1)))
    assert pids == [[11, 12, 13]]


def test_a_launch_leaves_no_tasks_beside_it(batch):
    ranks = job([0, 1], variables={"SLURM_JOB_ID": 7}, parent=11)
    starting = [process(11, "mpirun", threads=IDLE), process(12, "tee", threads=IDLE)]
    assert check(batch(*starting))[0] == []
    assert check(batch(*starting, *ranks))[0] == [[20000, 20001]]


def test_a_node_that_a_serial_job_cannot_use_is_named(batch):
    _, findings = check(batch(process(11), others=[Node("n2", regular(1, 8))]))
    assert findings["idle-node"]["message"] == "No process runs on n2."


def test_tasks_do_not_meet_an_expectation(batch):
    assert "no ranks" in run("check", "-r", batch(process(11)), "--expect", "bunch",
                             status=1).stdout


@pytest.mark.parametrize("probe", ["auto", "shell"])
def test_run_finds_its_commands_processes_by_descent(spawn, tmp_path, probe):
    path, said = tmp_path / "run.rt", tmp_path / "summary.json"
    spawn(BURN)
    os.mkfifo(tmp_path / "end")
    script = (f"env -i {sys.executable} -c 'while True: pass' & echo $! >{tmp_path}/pid; "
              f"read x <{tmp_path}/end; kill $!")
    # The two summaries agree only if the topology is built within the first interval.
    started = spawn(RANKTOP, "run", "-d", 1, "--probe", probe, "-o", path, "--summary", said,
                    "--", "sh", "-c", script)

    def tasks():
        done = run("report", "--json", "-r", path, status=(0, 2, 3))
        jobs = json.loads(done.stdout)["jobs"] if done.stdout else []
        return [
            rank["pid"] for each in jobs if each["tasks"] for rank in each["ranks"] if rank["cpu"]]
    assert until(tasks) == [int((tmp_path / "pid").read_text())]
    (tmp_path / "end").write_text("\n")
    assert started.wait() == 0
    assert json.loads(until(said.read_text)) == document("summary", "-r", path)


def test_check_says_how_to_name_a_program_outside_a_job(tmp_path):
    root = Root(tmp_path / "root")
    assert "name it with --process NAME" in run("check", "-d", 0.1, env=root.env, status=3).stdout
