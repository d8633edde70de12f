"""The account and the verdict of real programs on this machine."""
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from harness import (RANKTOP, SOURCE, checked, document, measured_twice_if_off, run, until,
                     write_script)
from test_sampling import job_named, launch, may_attach, stacks  # noqa: F401 (two are fixtures)

SHORT_HANG = {"RANKTOP_TEST_HANG_MS": 3000}
needs_calls = pytest.mark.skipif(not may_attach(), reason="Yama hides the system calls")


def compile_to(path, *arguments):
    subprocess.run(["cc", "-O2", "-g", "-o", path, *arguments], check=True)
    return path


@pytest.fixture
def without_perf(tmp_path):
    """Options that give ranktop a probe to which perf is refused."""
    guard = compile_to(tmp_path / "no_perf", SOURCE / "tests/programs/no_perf.c")
    return ["--probe", write_script(tmp_path / "probe", f'exec {guard} {RANKTOP}-probe "$@"')]


def only(name, tmp_path, probe=f"{RANKTOP}-probe"):
    """Options that show this program and no other test's ranks, which would change the verdict."""
    script = f"sed -uE '/^[^ ]+ (match|variable) /d' | {probe} \"$@\""
    return ["--process", name, "--probe", write_script(tmp_path / "only", script)]


@pytest.fixture
def waits(spawn, tmp_path):
    """Starts tests/programs/waits.py under a name of its own. Returns the options that name it."""
    def start(mode, *probe):
        program = tmp_path / f"{mode}{os.getpid()}"
        shutil.copy(sys.executable, program)
        started = spawn(program, SOURCE / "tests/programs/waits.py", mode, tmp_path,
                        stdout=subprocess.PIPE, env={"PYTHONHOME": sys.base_prefix})
        assert started.stdout.readline() == b"started\n"
        return only(program.name, tmp_path, *probe)
    return start


@pytest.mark.quiet
def test_each_part_is_within_5_points_of_the_programs_own_timers(waits, without_perf, tmp_path):
    options, path = waits("mixed", without_perf[1]), tmp_path / "timers"
    until(path.exists)

    @measured_twice_if_off
    def _():
        before = json.loads(path.read_text())
        found = checked(*options, "--duration", 5)["jobs"][0]["ranks"][0]["account"]
        own = {kind: now - before[kind] for kind, now in json.loads(path.read_text()).items()}
        found["work"] += found["queued"]
        if not may_attach():  # the kernel's function for TCP is one of many uses
            found["network"] += found["other"]
        assert {kind: found[kind] for kind in own} == pytest.approx(
            {kind: 100 * seconds / sum(own.values()) for kind, seconds in own.items()}, abs=5)


@pytest.mark.parametrize("mode, words", [
    ("queue", "for room in a pipe"), ("lock", "waiting for a lock"),
    pytest.param("peer", "the connection to 127.0.0.1:", marks=needs_calls),
    pytest.param("flock", f"(pid {os.getpid()}) holds", marks=needs_calls, id="flock")])
def test_a_hang_of_any_program_is_found_with_its_other_party(waits, without_perf, tmp_path, mode,
                                                             words):
    with open(tmp_path / "locked", "w") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        verdict = checked(*waits(mode, without_perf[1]), "-d", 0.25, env=SHORT_HANG)["verdict"]
    assert verdict["state"] == "hung" and words in verdict["message"]


@pytest.mark.parametrize("mode, options", [
    ("sleep", []), ("select", []), ("select", ["--no-sampling"]), ("work", []),
    pytest.param("event", [], marks=needs_calls)])
def test_a_timer_or_a_long_computation_is_no_hang(waits, mode, options):
    found = checked(*waits(mode), *options, "-d", 0.25, "--duration", 4, env=SHORT_HANG)
    verdict = found["verdict"]  # other tests' load and processes can make it unknown
    assert verdict["state"] in ("slow", "ok", "unknown") and "a hang" not in verdict["message"]
    assert found["jobs"][0]["account"]


def test_a_program_that_does_not_run_is_unknown(tmp_path):
    assert checked(*only("no-such-program", tmp_path), "-d", 0.1)["verdict"]["state"] == "unknown"


@pytest.mark.quiet
@pytest.mark.skipif(os.uname().machine != "x86_64" or not may_attach(), reason="needs the stack")
def test_without_perf_a_deadlock_in_mpi_is_told_from_work(launch, without_perf):  # noqa: F811
    launch("busy", "compute")
    launch("stuck", "deadlock", launcher="mpich")
    found = checked(*without_perf, "-d", 0.5, "--duration", 5, env=SHORT_HANG)
    assert [each["job"] for each in found["findings"] if each["id"] == "no-progress"] == [
        job_named(found, "stuck")["id"]]


@pytest.mark.usefixtures("stacks")
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="stacks are of x86-64")
@pytest.mark.parametrize("flag", ["-fplt", "-fno-plt", "-Wl,-z,ibtplt"])
def test_an_mpi_call_without_a_symbol_is_named_by_its_caller(spawn, tmp_path, flag):
    library = compile_to(tmp_path / "libmpi.so", "-shared", "-fPIC", "-s",
                         SOURCE / "tests/mpi/jumping.c")
    (tmp_path / "main.c").write_text("int MPI_Recv(void); int main(void) { return !MPI_Recv(); }")
    program = compile_to(tmp_path / f"jumps{os.getpid()}", flag, tmp_path / "main.c", library)
    spawn(program)
    found = until(lambda: (found := document("where", "--process", program.name, "--duration", 1))
                  and (found["stacks"] or found["nodes"][0]["not_sampled"]) and found)
    if not found["stacks"]:
        pytest.skip(found["nodes"][0]["not_sampled"])
    assert ["main", "MPI_Recv"] in [each["frames"] for each in found["stacks"]]


@pytest.mark.skipif(not shutil.which("bindfs") or not os.access("/dev/fuse", os.W_OK),
                    reason="needs bindfs and FUSE")
def test_nothing_blocks_on_the_file_system_that_the_job_hangs_on(spawn, tmp_path):
    disk, mount = tmp_path / "disk", tmp_path / "mount"
    disk.mkdir()
    mount.mkdir()
    name = f"stall{os.getpid()}"
    shutil.copy(shutil.which("dash"), disk / name)
    server = spawn("bindfs", "-f", "--no-allow-other", disk, mount)
    until(lambda: (mount / name).exists() or server.poll() is not None)
    if server.poll() is not None:
        pytest.skip("FUSE cannot be mounted")
    job = spawn(mount / name, "-c", f"echo; read line; echo >{mount}/out", stdin=subprocess.PIPE,
                stdout=subprocess.PIPE)
    job.stdout.readline()
    probe = write_script(tmp_path / "probe", f'echo $$ >{tmp_path}/pid; exec {RANKTOP}-probe "$@"')
    # The check for leaks would wait for the thread that ranktop leaves behind on that file system.
    env = {**SHORT_HANG, "LSAN_OPTIONS": "detect_leaks=0"}
    server.send_signal(signal.SIGSTOP)
    try:
        job.stdin.close()
        verdict = checked(*only(name, tmp_path, probe), "-d", 0.25, env=env)["verdict"]
        assert verdict["state"] == "hung"
        assert (f"open of {mount}/out" if may_attach() else "a file system") in verdict["message"]
        run("where", "--process", name, "--probe", probe, "--duration", 1, status=(0, 2), env=env)
        until(lambda: not os.path.exists(f"/proc/{(tmp_path / 'pid').read_text().strip()}/cwd"))
    finally:
        server.send_signal(signal.SIGCONT)
        job.wait()
