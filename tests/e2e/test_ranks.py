"""Which processes are ranks, on simulated process trees."""
import pytest

from harness import document
from sim.machines import SMT
from sim.nodes import FORKED, MPI, Node, Process, Thread, open_mpi

ASLEEP = [Thread(demand=0)]
BATCH = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0}
PROXY = ["--control-port=front:4000", "--pgid=0"]


def step(rank, number=0):
    return {
        "SLURM_JOB_ID": 7,
        "SLURM_STEP_ID": number,
        "SLURM_PROCID": rank,
        "SLURM_STEP_NUM_TASKS": 2,
    }


def hydra(rank):
    return {"PMI_RANK": rank, "PMI_SIZE": 2, "MPI_LOCALRANKID": rank}


def idle(pid, name, parent=1, variables=None, **more):
    return Process(
        pid, "0-15", name, parent=parent, variables=variables or {}, threads=ASLEEP, **more
    )


def stepd(pid=10):
    return Process(pid, None, "slurmstepd", readable=False, uid=0)


@pytest.fixture
def ranks(simulate):
    def of(*processes, args=()):
        jobs = document("report", "-r", simulate(Node("n", SMT, processes)), *args)["jobs"]
        return [
            (job["launcher"], rank["rank"], rank["pid"], rank["cpu"])
            for job in jobs
            for rank in job["ranks"]
        ]

    return of


def test_a_wrapper_and_a_forked_child_count_once_with_their_time(ranks):
    assert ranks(
        Process(10, None, "mpirun"),
        open_mpi(
            0,
            1,
            "0",
            pid=11,
            parent=10,
            name="wrap.sh",
            program="bash",
            libraries=[],
            threads=ASLEEP,
        ),
        open_mpi(0, 1, "0", pid=12, parent=11),
        open_mpi(0, 1, "1", pid=13, parent=12, flags=FORKED, threads=[Thread(demand=0.5)]),
    ) == [("openmpi", 0, 12, 150)]


def test_without_an_mpi_library_the_busiest_program_is_the_rank(ranks):
    assert ranks(
        stepd(),
        idle(11, "sh", 10, step(0)),
        idle(12, "time", 11, step(0)),
        Process(13, "0", parent=12, variables=step(0)),
        idle(14, "tee", 11, step(0)),
    ) == [("srun", 0, 13, 100)]


def test_an_orphan_joins_its_rank(ranks):
    assert ranks(
        Process(10, None, "orted"),
        open_mpi(0, 1, "0", pid=12, parent=10),
        open_mpi(0, 1, "1", pid=11, flags=FORKED, threads=ASLEEP),
    ) == [("openmpi", 0, 12, 100)]


def test_a_batch_shell_and_launchers_are_no_ranks(ranks):
    assert (
        ranks(
            stepd(),
            idle(11, "bash", 10, BATCH),
            idle(12, "srun", 11, BATCH),
            stepd(20),
            idle(21, "orted", 20, step(1)),
        )
        == []
    )


def test_open_mpi_within_a_slurm_step_is_one_job(ranks):
    assert ranks(
        stepd(),
        idle(11, "orted", 10, step(0)),
        *(open_mpi(n, 2, str(n), pid=12 + n, parent=11, variables=step(0)) for n in range(2)),
    ) == [("openmpi", 0, 12, 100), ("openmpi", 1, 13, 100)]


def test_a_script_under_srun_that_only_starts_mpirun_is_no_rank(ranks):
    assert ranks(
        stepd(),
        idle(11, "bash", 10, step(0)),
        idle(12, "mpirun", 11, step(0)),
        open_mpi(0, 1, "0", pid=13, parent=12, variables=step(0)),
    ) == [("openmpi", 0, 13, 100)]


def test_the_innermost_launcher_wins_over_stale_variables(ranks):
    stale = open_mpi(0, 1, "0").variables
    assert ranks(
        Process(9, None, "mpirun"),
        idle(10, "mpiexec", 9, stale),
        idle(11, "hydra_pmi_proxy", 10, stale, options=PROXY),
        *(
            Process(12 + n, str(n), parent=11, variables={**stale, **hydra(n)}, libraries=[MPI])
            for n in range(2)
        ),
    ) == [("hydra", 0, 12, 100), ("hydra", 1, 13, 100)]
    assert ranks(
        stepd(),
        *(Process(12 + n, str(n), parent=10, variables={**hydra(0), **step(n)}) for n in range(2)),
    ) == [("srun", 0, 12, 100), ("srun", 1, 13, 100)]


def test_an_interactive_shell_and_its_editor_are_no_ranks(ranks):
    assert (
        ranks(
            stepd(),
            idle(11, "bash", 10, step(0), tty=True, operands=0),
            idle(12, "vim", 11, step(0)),
        )
        == []
    )


def test_a_probe_under_srun_is_no_rank(ranks):
    assert ranks(stepd(), idle(11, "awk", 10, {**step(0, 1), "RANKTOP_PROBE": 1})) == []


def test_parents_in_a_loop_do_no_harm(ranks):
    assert (
        len(ranks(open_mpi(0, 1, "0", pid=11, parent=12), open_mpi(0, 1, "1", pid=12, parent=11)))
        == 1
    )


def test_a_named_program_is_numbered_across_nodes(simulate):
    nodes = [
        Node(
            name,
            SMT,
            [
                Process(40, "0-3", "a-long-program-name", threads=[Thread()] * 4),
                Process(41, "4", "other"),
            ],
        )
        for name in ("n1", "n2")
    ]
    found = document("report", "-r", simulate(*nodes), "--process", "./a-long-program-name")
    assert [(r["rank"], r["node"], r["command"], r["cpu"]) for r in found["jobs"][0]["ranks"]] == [
        (0, "n1", "a-long-program-name", 400),
        (1, "n2", "a-long-program-name", 400),
    ]
    assert [other["command"] for other in found["nodes"][0]["others"]] == ["other"]
