"""Sampling of real MPI jobs on this machine."""
import gzip
import json
import os
import shutil
import subprocess

import pytest

from harness import RANKTOP, SOURCE, document, measured_twice_if_off, run, until, write_script
from sim.machines import parse_list

OPEN_MPI = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
LAUNCHERS = {
    "shared memory": ("mpicc.openmpi", [*OPEN_MPI, "--mca", "btl", "self,vader"]),
    "tcp": ("mpicc.openmpi",
            [*OPEN_MPI, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]),
    "mpich": ("mpicc.mpich", ["mpiexec.mpich"]), }


@pytest.fixture
def stacks():
    if "without libdw" in run("where", "--no-sampling", status=2).stderr:
        pytest.skip("stacks are not built in")


@pytest.fixture(autouse=True)
def kernel_allows_it():
    reason = document("report", "-d", 0.05)["nodes"][0]["not_sampled"] or ""
    if "refuses" in reason or "no perf events" in reason:
        pytest.skip(reason)


@pytest.fixture
def launch(spawn, tmp_path):
    """Starts tests/mpi/timed.c under a name of its own, and waits for its ranks."""
    def start(name, *arguments, launcher="shared memory", ranks=2, threads=1, before=(), **more):
        compiler, command = LAUNCHERS[launcher]
        program = tmp_path / name
        subprocess.run(
            [compiler, "-O2", "-g", "-fopenmp", "-o", program, SOURCE / "tests/mpi/timed.c"],
            check=True)
        started = spawn(*before, *command, "-n", ranks, program, *arguments, stdout=subprocess.PIPE,
                        env={"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "active"}, **more)
        assert all(started.stdout.readline().startswith(b"started") for _ in range(ranks))
        return program
    return start


def job_named(found, name):
    (job,) = [job for job in found["jobs"] if job["ranks"][0]["command"] == name]
    return job


def stacks_of(name, *options):
    """The most common stack of each group of ranks, once all are past their start."""
    def common():
        found = document("where", "--duration", 1, *options)
        job = job_named(found, name)
        stacks = [s for s in found["stacks"] if s["job"] == job["id"] and s["share"] > 50]
        # A rank that other tests keep from its CPU may give no whole stack in a second.
        started = all(s["frames"][-1:] != ["MPI_Init_thread"] and (s["blocked"] or s["line"])
                      for s in stacks)
        seen = sum(len(parse_list(s["ranks"])) for s in stacks)
        return len(stacks) == 2 and started and seen == job["size"] and stacks
    return until(common)


@pytest.mark.quiet
@pytest.mark.parametrize("launcher, ranks, threads",
                         [("tcp", 2, 1), ("mpich", 2, 1), ("shared memory", 1, 2)])
def test_shares_are_within_5_points_of_the_programs_own_timers(launch, nodes, tmp_path, launcher,
                                                               ranks, threads):
    launch("timed", "uneven", tmp_path / "own", launcher=launcher, ranks=ranks, threads=threads)
    nodes.add("a")
    timers = tmp_path / f"own.{ranks - 1}"
    until(timers.exists)

    def shares():
        """None if the rank had its CPU too briefly to give enough samples."""
        found = document("report", *nodes.options, "-w", "a", "-d", 0.25)
        return job_named(found, "timed")["ranks"][-1]["shares"]

    @measured_twice_if_off
    def _():
        own, sampled = [], []
        while len(sampled) < 8:  # each has some 170 samples of a rank
            sampled.append(until(shares))
            own.append([float(each) for each in timers.read_text().split()])
        for column, kind in enumerate(("mpi", "openmp")):
            assert sum(s[kind] for s in sampled) / 8 == pytest.approx(
                sum(o[column] for o in own) / 8, abs=5)
        assert sum(own[-1]) > 15


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.usefixtures("stacks")
def test_where_explains_a_deadlock(launch, nodes, launcher):
    name = "stuck-" + launcher[:3]
    launch(name, "deadlock", launcher=launcher)
    nodes.add("a")
    assert [(s["ranks"], s["frames"], s["line"][:8], s["blocked"])
            for s in stacks_of(name, *nodes.options, "-w", "a")] == [
                ("0", ["main", "receive", "MPI_Recv"], "timed.c:", None),
                ("1", ["main", "MPI_Barrier"], "timed.c:", None)]


def may_attach():
    scope = "/proc/sys/kernel/yama/ptrace_scope"
    return os.geteuid() == 0 or not os.path.exists(scope) or open(scope).read() == "0\n"


@pytest.mark.usefixtures("stacks")
def test_where_names_the_file_that_a_rank_is_blocked_on(launch, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    launch("blocked", "fifo", tmp_path / "pipe", ranks=3)
    odd, rest = stacks_of("blocked")
    assert (odd["ranks"], rest["ranks"], rest["frames"][-1]) == ("2", "0-1", "MPI_Barrier")
    assert odd["blocked"]["call"]
    if may_attach():
        assert odd["frames"] == ["main", "read_input", "read"]
        assert odd["blocked"] == {"call": "read", "file": str(tmp_path / "pipe")}


@pytest.mark.usefixtures("stacks")
def test_a_program_that_was_replaced_has_the_names_of_the_one_that_runs(launch):
    program = launch("replaced", "deadlock")
    shutil.copy(shutil.which("sh"), f"{program}.new")
    os.rename(f"{program}.new", program)
    assert stacks_of("replaced")[0]["frames"] == ["main", "receive", "MPI_Recv"]


@pytest.mark.usefixtures("stacks")
def test_only_offsets_into_code_and_the_stack_leave_the_node(launch, spawn, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    launch("secretive", "fifo", tmp_path / "pipe")
    probe = write_script(tmp_path / "probe", f'{RANKTOP}-probe "$@" | tee {tmp_path}/sent')
    stacks_of("secretive", "--probe", probe)
    sent = (tmp_path / "sent").read_text()
    stacks = [
        json.loads(line) for line in sent.splitlines()
        if line.startswith('{"t":"stack"') and line.endswith("}")]
    slots = [
        list(map(int, row.split())) for stack in stacks for row in stack["slots"].split(";")[:-1]]
    assert len(slots) > 100 and "a secret" not in sent
    assert all(offset < (1 << 30 if file else 32768) for _, file, offset in slots)


@pytest.mark.parametrize("options, env, reason", [
    (["--no-sampling"], {}, "sampling is off"),
    ([], {"RANKTOP_SAMPLING": "off"}, "sampling is off"),
    (["--probe", "shell"], {}, "native probe"),
])
def test_all_else_works_without_sampling(launch, options, env, reason):
    launch("unsampled", "deadlock")
    found = document("report", "-d", 0.2, *options, env=env)
    assert reason in found["nodes"][0]["not_sampled"]
    assert {rank["shares"] for job in found["jobs"] for rank in job["ranks"]} == {None}


@pytest.mark.usefixtures("stacks")
def test_a_wrong_switch_is_refused():
    assert "RANKTOP_SAMPLING" in run("report", env={"RANKTOP_SAMPLING": "of"}, status=2).stderr
    assert "--no-sampling" in run("where", "--no-sampling", status=2).stderr


@pytest.mark.quiet
@pytest.mark.usefixtures("stacks")
def test_run_tells_of_a_hang_at_once_and_of_no_other_job(launch, spawn, tmp_path, monkeypatch):
    monkeypatch.setenv("RANKTOP_TEST_HANG_MS", "9000")
    os.mkfifo(tmp_path / "pipe")
    for mode in ("pingpong", "compute", "poll", "write"):
        launch(mode, mode, tmp_path / "output", launcher="mpich")
    launch("fifo", "fifo", tmp_path / "pipe")
    said, path = tmp_path / "said", tmp_path / "hang.rt"
    spawn(RANKTOP, "record", "-o", path)
    with said.open("w") as errors:
        launch("deadlock", "deadlock", before=(RANKTOP, "run", "--"), stderr=errors)
    until(lambda: "rank 0 in receive > MPI_Recv (timed.c:" in said.read_text(), said.read_text)

    def warned():
        found = document("check", "-r", path, status=(0, 1))
        names = {job["id"]: job["ranks"][0]["command"] for job in found["jobs"]}
        stuck = {
            names[f["job"]] for f in found["findings"]
            if (f["id"], f["severity"]) == ("no-progress", "warning")}
        return "deadlock" in stuck and stuck
    assert until(warned) == {"deadlock", "fifo"}
    assert said.read_text().count("[no-progress]") == 1
    with gzip.open(path) as recording:
        kinds = set()
        with pytest.raises(EOFError):  # it is still being written
            for line in recording:
                kinds.update(kind for kind in (b"frames", b"stack", b"code")
                             if b'"t":"%s"' % kind in line)
    assert kinds == {b"frames"}
