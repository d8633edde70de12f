"""ranktop run."""
import os
import re
import signal
import subprocess

import pytest

from harness import BURN, RANKTOP, document, run, until


def test_input_output_environment_and_status_pass_through():
    done = run(
        "run",
        "--",
        "sh",
        "-c",
        'cat; echo "$HWLOC_X ${HWLOC_PLUGINS_PATH-unset}"; echo err >&2; exit 42',
        input="in\n",
        env={"HWLOC_X": "kept"},
        status=42,
    )
    assert done.stdout == "in\nkept unset\n" and done.stderr.startswith("err\n")


def test_the_command_inherits_no_signal_state_or_descriptor_of_ours():
    script = "grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; ulimit -n"
    assert run("run", "sh", "-c", script).stdout == run("-c", script, program="sh").stdout


@pytest.mark.parametrize(
    "command, status",
    [(["/no/such/program"], 127), (["/etc/passwd"], 126), (["sh", "-c", "kill -9 $$"], -9)],
)
def test_a_command_that_cannot_run_or_is_killed(command, status):
    run("run", "--", *command, status=status)


def test_signals_reach_the_command(spawn):
    script = "trap 'echo usr1' USR1; trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"
    job = spawn(RANKTOP, "run", "--", "sh", "-c", script, stdout=subprocess.PIPE, text=True)
    assert job.stdout.readline() == "ready\n"
    job.send_signal(signal.SIGUSR1)
    assert job.stdout.readline() == "usr1\n"
    job.terminate()
    assert job.wait() == 7


def test_a_failure_to_watch_does_not_fail_the_command(spawn):
    job = spawn(
        RANKTOP,
        "run",
        "-f",
        "/no/such/hostfile",
        "--",
        "cat",
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert "hostfile" in job.stderr.readline() and "unwatched" in job.stderr.readline()
    job.stdin.close()
    assert job.wait() == 0


@pytest.mark.parametrize("blow, words", [(signal.SIGKILL, "has died"),
                                         (signal.SIGSTOP, "did not finish in time")])
def test_nor_does_a_watcher_that_dies_or_hangs(spawn, tmp_path, blow, words):
    summary = tmp_path / "summary.json"
    summary.write_text("of the run before")
    job = spawn(RANKTOP, "run", "--summary", summary, "--", "cat", stdin=subprocess.PIPE,
                stderr=subprocess.PIPE, text=True)
    path = f"/proc/{job.pid}/task/{job.pid}/children"
    os.kill(int(until(lambda: open(path).read().split()[3:])[0]), blow)  # it is started last
    assert f"{words}, so there is no summary in {summary}" in job.communicate()[1]
    assert job.returncode == 0 and list(tmp_path.iterdir()) == []


@pytest.mark.quiet
def test_the_summary_has_the_verdict_use_and_findings(spawn, tmp_path):
    cpu, path = min(os.sched_getaffinity(0)), tmp_path / "job.rt"
    script = (
        f'[ "$PMI_RANK" = 0 ] && exec taskset -c {cpu} {BURN} || exec taskset -c {cpu} sleep 60'
    )
    job = spawn(
        RANKTOP,
        "run",
        "-d",
        0.2,
        "-o",
        path,
        "--",
        "mpiexec.mpich",
        "-n",
        2,
        "sh",
        "-c",
        script,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    until(
        lambda: run("stat", "-r", path, "--per", "rank", status=(0, 2, 3)).stdout.count("sleep") > 6
    )
    job.terminate()
    said = job.communicate()[1]
    assert re.search(r"job \S+, 2 ranks \(MPICH \(Hydra\)\): ", said)
    assert "imbalance" not in said  # without an MPI library, work cannot be told from waiting
    assert re.search(r"used \d+% of the allocated cores", said)
    assert re.search(r"warning \[shared-cpu\] from \d+s to \d+s", said)
    assert document("report", "-r", path)["nodes"][0]["state"] == "up"


@pytest.mark.parametrize("status", [0, 7])
def test_a_failure_is_told_and_recorded(spawn, tmp_path, status):
    path = tmp_path / "job.rt"
    job = spawn(RANKTOP, "run", "-d", 0.1, "-o", path, "--", "sh", "-c", "read s; exit $s",
                stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    until(lambda: run("summary", "-r", path, status=(0, 2, 3)).returncode == 0)
    said = job.communicate(f"{status}\n")[1]
    assert (job.returncode, "the command failed" in said) == (status, status != 0)
    assert document("summary", "-r", path)["command_failed"] == (status != 0)
