"""The frames of real Python programs. RANKTOP_TEST_PYTHONS names further interpreters."""
import json
import os
import subprocess
import sys

import pytest

from harness import SOURCE, checked, document, measured_twice_if_off, run, until
from test_real_waits import needs_calls, only, without_perf  # noqa: F401 (the last is a fixture)
from test_sampling import stacks  # noqa: F401 (likewise)

pytestmark = [needs_calls, pytest.mark.usefixtures("stacks")]
PYTHONS = os.environ.get("RANKTOP_TEST_PYTHONS", sys.executable).split()
PROGRAM = SOURCE / "tests/programs/frames.py"


def job_id(tmp_path):
    return f"{tmp_path.name}-{os.getpid()}"


@pytest.fixture
def start(spawn, tmp_path):
    """Starts a command as a job of its own. Returns its first line."""
    def start_job(*command):
        return spawn(*command, stdout=subprocess.PIPE, env={
            "OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1,
            "OMPI_MCA_ess_base_jobid": job_id(tmp_path)}).stdout.readline()
    return start_job


def own_stacks(tmp_path, *options):
    found = document("where", *options)
    return [each for each in found["stacks"] if each["job"] == job_id(tmp_path)]


@pytest.mark.parametrize("python", PYTHONS)
def test_the_frames_of_blocked_threads_equal_the_interpreters_own(start, tmp_path, python):
    expected = json.loads(start(python, PROGRAM, "blocked"))
    found = [[[name, at] for name, at in zip(each["frames"], each["lines"]) if ".py:" in str(at)]
             for each in own_stacks(tmp_path, "--duration", 0.5)]
    assert [frames for frames in expected if frames not in found] == []


@pytest.mark.quiet
@pytest.mark.parametrize("python", PYTHONS)
def test_shares_by_function_are_within_5_points_of_the_timers(
        start, tmp_path, python, without_perf):  # noqa: F811
    timers = tmp_path / "timers"
    start(python, PROGRAM, "timed", timers)
    until(timers.exists)

    @measured_twice_if_off
    def _():
        shares = dict.fromkeys(json.loads(timers.read_text()), 0)
        for each in own_stacks(tmp_path, *without_perf, "--duration", 8):
            shares[each["frames"][-1]] = each["share"]
        seconds = json.loads(timers.read_text())
        both = sum(shares[name] for name in seconds)
        assert both > 90 and {name: shares[name] for name in seconds} == pytest.approx(
            {name: both * own / sum(seconds.values()) for name, own in seconds.items()}, abs=5)


def test_check_gives_the_line_of_a_hang_and_of_the_work(spawn, tmp_path):
    def program(name, *lines):
        (tmp_path / f"{name}.py").write_text("\n".join(["print(flush=True)", *lines]))
        os.symlink(sys.executable, tmp_path / f"{name}{os.getpid()}")
        spawn(tmp_path / f"{name}{os.getpid()}", tmp_path / f"{name}.py",
              stdout=subprocess.PIPE).stdout.readline()
        return only(f"{name}{os.getpid()}", tmp_path)
    stuck = program("stuck", "import queue", "queue.Queue().get()")
    assert "in <module> > get (stuck.py:3)" in checked(
        *stuck, "-d", 0.25, env={"RANKTOP_TEST_HANG_MS": 4000})["verdict"]["message"]
    busy = program("busy", "def search(items):", "    while True: -1 in items",
                   "search(list(range(10**5)))")
    assert "in <module> > search (busy.py:3)" in run(
        "check", *busy, "--duration", 4, status=(0, 1, 3)).stdout


def test_a_python_that_cannot_be_read_gives_native_frames_and_says_why(start, tmp_path):
    (tmp_path / "python3.99").write_bytes(open("/bin/sh", "rb").read())
    (tmp_path / "python3.99").chmod(0o755)
    start(tmp_path / "python3.99", "-c", "echo; while :; do :; done")
    text = run("where", "--duration", 1).stdout.split("job python3.99, ")[1]
    assert "no frames of Python: ranktop reads CPython 3.6 to 3.14" in text.split("\njob ")[0]
