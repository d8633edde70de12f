"""Which launches belong to the watched batch job, and which cores."""
import subprocess

import pytest

from harness import checked, BURN, RANKTOP, document, run, until, write_script
from sim.machines import SMT
from sim.nodes import Node, Process, Thread, job, open_mpi

PBS = {"scheduler": "pbs", "job": "1.head"}


def idle(pid, name, batch_job, parent=1):
    return Process(pid, "0-15", name, parent=parent, variables={"PBS_JOBID": batch_job},
                   threads=[Thread(demand=0)])


def owners(path):
    """By launch: whether it is another batch job's. And the findings."""
    found = checked("-r", path)
    return ({each["id"]: each["other_batch_job"] for each in found["jobs"]},
            [each["id"] for each in found["findings"]])


def test_a_neighbours_rank_that_came_through_ssh_is_not_mine(simulate):
    node = Node("b", SMT, [idle(10, "bash", "1.head"), open_mpi(1, 2, "0")])
    assert owners(simulate(node, **PBS)) == ({"4714": True}, [])


@pytest.mark.parametrize("header, name", [({}, "47 (solver)"),
                                          ({"job_name": "relax"}, "47 (relax)")])
def test_a_job_is_called_by_the_schedulers_id_and_name(simulate, header, name):
    rank = open_mpi(0, 1, "0", job="1580597249", variables={"SLURM_JOB_ID": 47})
    path = simulate(Node("a", SMT, [rank]), scheduler="slurm", job="47", more_header=header)
    said = run("check", "-r", path).stdout
    assert f"job {name}, 1 rank" in said and "1580597249" not in said
    assert document("check", "-r", path)["jobs"][0]["id"] == "1580597249"


def test_my_launch_on_remote_nodes_only_stays_mine(simulate):
    script = [idle(10, "bash", "1.head"), idle(11, "mpirun", "1.head", 10)]
    path = simulate(Node("a", SMT, script), Node("b", SMT, job([0, 0])), **PBS)
    assert owners(path) == ({"4714": False}, ["idle-node", "shared-cpu"])


def test_a_launch_is_mine_if_any_of_its_ranks_says_so(simulate):
    first = open_mpi(0, 2, "0", variables={"PBS_JOBID": "1.head"})
    path = simulate(Node("a", SMT, [first]), Node("b", SMT, [open_mpi(1, 2, "0")]), **PBS)
    assert owners(path) == ({"4714": False}, [])


def test_what_cannot_be_decided_is_said(simulate):
    script = [idle(10, "bash", "1.head"), idle(11, "mpirun", "1.head", 10)]
    twins = [open_mpi(0, 1, str(n), job=name, pid=20 + n) for n, name in enumerate("AB")]
    path = simulate(Node("a", SMT, script), Node("b", SMT, twins), **PBS)
    assert owners(path)[0] == {"A": None, "B": None}
    assert "perhaps of another batch job" in run("check", "-r", path, status=1).stdout


@pytest.mark.parametrize("scheduler, watched, mine, sibling", [
    ("sge", "3.1", {"JOB_ID": 3, "SGE_TASK_ID": 1}, {"JOB_ID": 3, "SGE_TASK_ID": 2}),
    ("sge", "3", {"JOB_ID": 3, "SGE_TASK_ID": "undefined"}, {"JOB_ID": 4}),
    ("lsf", "3[1]", {"LSB_JOBID": 3, "LSB_JOBINDEX": 1}, {"LSB_JOBID": 3, "LSB_JOBINDEX": 2}),
    ("lsf", "3", {"LSB_JOBID": 3, "LSB_JOBINDEX": 0}, {"LSB_JOBID": 4}),
    ("slurm", "1", {"SLURM_JOB_ID": 2, "SLURM_JOB_ID_HET_GROUP_0": 1, "SLURM_HET_SIZE": 2},
     {"SLURM_JOB_ID": 3, "SLURM_JOB_ID_HET_GROUP_0": 1, "SLURM_HET_SIZE": 2})])
def test_arrays_and_heterogeneous_jobs(simulate, scheduler, watched, mine, sibling):
    ranks = [open_mpi(0, 1, "0", job="A", pid=10, variables=mine),
             *(open_mpi(n, 2, "5", job="B", pid=20 + n, variables=sibling) for n in range(2))]
    path = simulate(Node("n", SMT, ranks), scheduler=scheduler, job=watched)
    assert owners(path) == ({"A": False, "B": True}, [])


@pytest.mark.parametrize("held, expected", [(2, []), (16, ["shared-core"])])
def test_a_cpuset_of_the_whole_node_frees_no_cores(simulate, held, expected):
    ranks = job([3, 11], variables={"SLURM_JOB_ID": 7}, cgroup="/job_7/step_0",
                cpusets=["0-15"] * 2)
    path = simulate(Node("n", SMT, ranks, slots=held), scheduler="slurm", job="7")
    assert owners(path)[1] == expected


def test_launches_with_one_id_in_pid_namespaces_are_two(simulate):
    ranks = [open_mpi(n, 2, str(2 * port + n), pid=10 * port + n,
                      variables={"OMPI_MCA_orte_hnp_uri": f"47.0;tcp://10.0.0.1:{port}"})
             for port in (1, 2) for n in range(2)]
    jobs = document("report", "-r", simulate(Node("n", SMT, ranks)))["jobs"]
    assert [(each["id"], len(each["ranks"])) for each in jobs] == [("4714", 2), ("4714#2", 2)]


@pytest.mark.parametrize("command", ["stat", "record"])
def test_watching_through_ssh_ends_with_the_job(nodes, spawn, tmp_path, command):
    nodes.add("a")
    state = tmp_path / "state"
    state.write_text("R")
    write_script(tmp_path / "qstat", rf"""
        [ "$1" = --version ] && echo pbs_version = 23 && exit
        read state <{state}
        printf "Job Id: 12.head\n    job_state = $state\n    exec_host = a/0\n"
    """)
    script = spawn(BURN, env={"PBS_JOBID": "12.head"})
    path = tmp_path / "job.rt"
    watcher = spawn(RANKTOP, command, "-j", 12, "-d", 0.1, *nodes.options,
                    *(["-o", path] if command == "record" else ["--csv"]),
                    env={"PATH": tmp_path}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    if command == "record":
        until(lambda: run("stat", "--csv", "-r", path, status=(0, 2, 3)).stdout.count("\n") > 1)
    else:
        assert watcher.stdout.readline() and watcher.stdout.readline()
    assert watcher.poll() is None
    state.write_text("F")
    script.terminate()
    errors = watcher.communicate(timeout=120)[1].decode()
    assert watcher.returncode == 0
    if command == "record":
        errors = document("report", "-r", path)["nodes"][0]["error"]
    assert "job 12.head has ended" in errors


def test_a_cgroup_that_slurm_names_by_its_sluid_is_the_jobs(simulate):
    processes = [Process(pid, "0-3", cgroup=f"/system.slice/slurmstepd.scope/{name}/step_0")
                 for pid, name in ((11, "sEKNKTV3WPV500"), (12, "sEKNKTV3WPV5001"))]
    path = simulate(Node("n", SMT, processes), scheduler="slurm", job="7",
                    more_header={"job_cgroup": "sEKNKTV3WPV500"})
    assert [rank["pid"] for rank in checked("-r", path)["jobs"][0]["ranks"]] == [11]
