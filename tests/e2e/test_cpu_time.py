"""A rank's CPU time agrees with the kernel's totals, and no rank is lost, in both probes."""
import concurrent.futures
import csv
import os
import pathlib
import subprocess
import time
import uuid

import pytest

import probes
from harness import RANKTOP, SOURCE, document, run, until, write_script

KINDS = ["native", "dash-gawk"]


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    program = tmp_path_factory.mktemp("churn") / "churn"
    run("-pthread", "-o", program, SOURCE / "tests/programs/churn.c", program="cc")
    return program


@pytest.fixture
def job():
    return uuid.uuid4().hex


@pytest.fixture
def start_rank(spawn, job):
    return lambda *command, **more: spawn(*command, **more, env={
        "OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1, "OMPI_MCA_ess_base_jobid": job})


def kernel_seconds(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.quiet
@pytest.mark.parametrize("way", ["children", "threads", "headless"])
def test_cpu_time_adds_up(spawn, start_rank, job, churn, tmp_path, way):
    rank = start_rank(churn, way)

    def measure(kind):
        stat = spawn(RANKTOP, "stat", "--per", "rank", "--csv", "--probe",
                     probes.install(kind, tmp_path / "bin"), 0.5, stdout=subprocess.PIPE, text=True)
        figures = (row["cpu"] for row in csv.DictReader(stat.stdout) if row["job"] == job)
        next(figures), next(figures)
        began, before = time.monotonic(), kernel_seconds(rank.pid)
        shown = sum(float(next(figures)) for _ in range(6)) / 6
        return shown, 100 * (kernel_seconds(rank.pid) - before) / (time.monotonic() - began)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for kind, (shown, kernel) in zip(KINDS, pool.map(measure, KINDS)):
            assert kernel > 20 and shown == pytest.approx(kernel, abs=5), kind


def pids(job, program):
    found = document("report", "--probe", program, "-d", 0.1)["jobs"]
    return [rank["pid"] for each in found if each["id"] == job for rank in each["ranks"]]


@pytest.mark.parametrize("kind", probes.KINDS)
def test_a_name_that_looks_like_a_heading_hides_no_rank(start_rank, job, tmp_path, kind):
    rank = start_rank("sh", "-c", r"printf '\n==> a <==\n' >/proc/self/comm; read x",
                      stdin=subprocess.PIPE)
    until(lambda: "==>" in pathlib.Path(f"/proc/{rank.pid}/comm").read_text())
    assert pids(job, probes.install(kind, tmp_path / "bin")) == [rank.pid]


@pytest.mark.parametrize("kind", probes.KINDS)
def test_a_low_limit_on_open_files_hides_no_rank(start_rank, job, tmp_path, kind):
    rank = start_rank("sleep", 600)
    probe = probes.install(kind, tmp_path / "bin")
    program = write_script(tmp_path / "limited", f"ulimit -S -n 12\nexec {probe}")
    assert pids(job, program) == [rank.pid]
    write_script(program, f"ulimit -n 12\nexec {probe}")
    if kind == "native":
        assert pids(job, program) == [rank.pid]
    else:
        assert "needs a limit of 64 open files" in run("check", "--probe", program, status=3).stderr
