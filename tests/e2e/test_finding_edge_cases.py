"""Findings beside a neighbour's job, and with odd paths."""
from harness import document
from sim.machines import SMT, SPARSE
from sim.nodes import Node, Process, Thread, open_mpi


def findings(path):
    return {each["id"]: each for each in document("check", "-r", path, status=(0, 1))["findings"]}


def test_an_idle_node_is_explained_by_my_job_and_not_a_neighbours(simulate):
    neighbour = open_mpi(0, 1, "4", variables={"SLURM_JOB_ID": 8})
    mine = Process(11, "0", "python3", variables={"SLURM_JOB_ID": 7})
    path = simulate(Node("n1", SMT, [neighbour]), Node("n2", SMT, [mine]),
                    scheduler="slurm", job="7", runtimes=True, intervals=6)
    finding = findings(path)["idle-node"]
    assert finding["message"] == "No process runs on n1."
    assert "Without a launcher" in finding["fix"]


def test_libraries_differ_behind_a_space_in_their_paths(simulate):
    nodes = [Node(f"n{n}", SMT, [open_mpi(n, 2, "0", libraries=[f"/my mpi/{n}/libmpi.so.40"])])
             for n in range(2)]
    assert list(findings(simulate(*nodes))) == ["software-mismatch"]


def test_an_offline_cpu_in_a_mask_is_no_place_to_run(simulate):
    """P#2 is offline, so both ranks have only P#3."""
    ranks = [open_mpi(n, 2, "2-3", threads=[Thread(cpu=3)]) for n in range(2)]
    path = simulate(Node("n1", SPARSE, ranks))
    (found,) = document("report", "-r", path)["jobs"]
    cpus = [thread["cpus"] for rank in found["ranks"] for thread in rank["busy_threads"]]
    assert cpus == ["3", "3"]
    assert "shared-cpu" in findings(path)
