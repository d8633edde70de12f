"""Real MPI jobs on this machine, seen over real SSH."""
import json
import os
import shutil
import subprocess

import pytest

from harness import BURN, RANKTOP, SOURCE, document, run, until, write_script

CPUS = sorted(os.sched_getaffinity(0))
OPEN_MPI = [
    "mpirun.openmpi",
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "--mca",
    "btl",
    "self,vader",
]
LAUNCHERS = {"openmpi": (OPEN_MPI, "mpicc.openmpi"), "hydra": (["mpiexec.mpich"], "mpicc.mpich")}


def build(compiler, folder, name="ranked"):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    subprocess.run([compiler, "-o", folder / name, SOURCE / f"tests/mpi/{name}.c"], check=True)
    return folder / name


def start(spawn, *command):
    """Start two ranks, and return what each says of itself: rank, pid and CPU."""
    job = spawn(*command, stdout=subprocess.PIPE, text=True)
    return sorted(tuple(map(int, job.stdout.readline().split())) for _ in range(2))


def job_of(found, pid):
    (job,) = [job for job in found["jobs"] if any(rank["pid"] == pid for rank in job["ranks"])]
    return job


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_rank_is_seen_once_with_the_mask_that_it_set_late(nodes, spawn, tmp_path, launcher):
    command, compiler = LAUNCHERS[launcher]
    program = build(compiler, tmp_path)
    wrapper = write_script(tmp_path / "wrapper.sh", f"{program}\necho done")
    launches = [start(spawn, *command, "-n", 2, target) for target in (program, wrapper)]
    nodes.add("a")
    nodes.add("also-a")
    nodefile = tmp_path / "nodefile"
    nodefile.write_text("a\na\nalso-a\n")
    found = document("report", *nodes.options, "-d", 0.2, env={"PBS_NODEFILE": nodefile})
    assert [(n["name"], n["slots"], n["same_as"], n["transport"]) for n in found["nodes"]] == [
        ("a", 2, None, "libssh"),
        ("also-a", 1, "a", "libssh"),
    ]
    for said in launches:
        job = job_of(found, said[0][1])
        assert (job["launcher"], job["size"]) == (launcher, 2)
        assert [
            (r["rank"], r["pid"], int(r["cpus"]), r["node"], r["command"]) for r in job["ranks"]
        ] == [(*rank, "a", "ranked") for rank in said]


def test_a_program_without_ranks_shows_its_threads(spawn, tmp_path):
    program = shutil.copy(BURN, tmp_path / f"omp{os.getpid()}")
    burner = spawn("nice", program, "--threads", 3)
    until(lambda: len(os.listdir(f"/proc/{burner.pid}/task")) == 3)
    job = job_of(document("report", "-d", 0.2, "--process", program), burner.pid)
    assert [(rank["rank"], rank["threads"]) for rank in job["ranks"]] == [(0, 3)]


@pytest.mark.quiet
def test_check_waits_for_a_job_to_start(spawn):
    check = spawn(
        RANKTOP,
        "check",
        "-v",
        "-d",
        0.2,
        "--wait",
        50,
        "--json",
        "--expect",
        "unbound",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert "reached through" in check.stderr.readline()
    spawn("mpiexec.mpich", "-n", 2, "sleep", 60)
    found = json.loads(check.communicate()[0])
    assert [len(job["ranks"]) for job in found["jobs"]] == [2] and found["expect"]["holds"]


@pytest.mark.quiet
def test_check_gives_up_waiting():
    assert (
        "no ranks" in run("check", "-d", 0.1, "--wait", 0.3, "--expect", "bunch", status=1).stdout
    )


@pytest.mark.quiet
def test_a_pinned_rank_accounts_for_its_pu(spawn):
    """Whatever else runs there, the rank either runs or waits, and the PU is never idle."""
    spawn(*OPEN_MPI, "-n", 1, "taskset", "-c", CPUS[-1], BURN)
    until(
        lambda: any(
            rank["command"] == "ranktop-burn" and rank["cpu"]
            for job in document("report", "-d", 0.1)["jobs"]
            for rank in job["ranks"]
        )
    )
    found = document("report")
    (rank,) = [r for job in found["jobs"] for r in job["ranks"] if r["command"] == "ranktop-burn"]
    (pu,) = [pu for pu in found["nodes"][0]["pus"] if pu["os"] == CPUS[-1]]
    assert rank["cpu"] + (rank["wait"] or 0) + pu["steal"] > 90 and pu["busy"] + pu["steal"] > 90
    assert (rank["cpus"], rank["last_cpu"]) == (str(CPUS[-1]), CPUS[-1])
